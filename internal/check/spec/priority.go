package spec

import (
	"regexp"
	"slices"
	"strings"
)

// The priorities, from the most urgent to the least.
const (
	Critical = iota
	High
	Normal
	Low
)

const priorityForms = "P0 to P3, 0 to 3, critical or urgent, high, medium or normal, or low"

var (
	priorities = map[string]int{
		"p0": Critical, "0": Critical, "critical": Critical, "urgent": Critical,
		"p1": High, "1": High, "high": High,
		"p2": Normal, "2": Normal, "medium": Normal, "normal": Normal,
		"p3": Low, "3": Low, "low": Low,
	}
	// A label such as "low" or "1" could be about anything.
	priorityLabel = regexp.MustCompile(`^(?:(p\d)|priority[ :/_-]+(\w+)|(\w+)[ _-]priority)$`)
)

// LabelPriority returns the most urgent priority that labels such as P1,
// "priority: high" or priority/high give. If none does, it returns Normal and false.
func LabelPriority(labels []string) (int, bool) {
	var found []int
	for _, label := range labels {
		if match := priorityLabel.FindStringSubmatch(strings.ToLower(label)); match != nil {
			if level, ok := priorities[strings.Join(match[1:], "")]; ok {
				found = append(found, level)
			}
		}
	}
	if found == nil {
		return Normal, false
	}
	return slices.Min(found), true
}

func (b *builder) setPriority(items []item) {
	b.Priority = Normal
	stated := false
	for _, it := range items {
		switch level, ok := priorities[strings.ToLower(strings.Trim(it.text, "*_`."))]; {
		case !ok:
			b.reject(it.text, "This is not a priority. Use %s.", priorityForms)
		case stated && level != b.Priority:
			b.reject(it.text, "This is a second priority. Keep one.")
		default:
			b.Priority, stated = level, true
		}
	}
}
