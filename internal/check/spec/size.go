package spec

// Complete reports whether a task is a spec that says both what is required and how to tell that it is done.
func Complete(body string) bool {
	items, ok := readSections(body)
	return ok && len(items[requirements]) > 0 && len(items[criteria]) > 0
}
