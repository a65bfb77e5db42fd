package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The priorities that have names, from the most urgent. Any higher number is less urgent still.
const (
	Critical = iota
	High
	Normal
	Low
)

const priorityForms = "a number such as 1 or P1, of which the lowest is built first; or critical, high, normal or low"

var (
	priorityWords = map[string]int{
		"critical": Critical, "urgent": Critical, "highest": Critical, "high": High,
		"medium": Normal, "normal": Normal, "low": Low, "lowest": Low + 1,
	}
	priorityNumber = regexp.MustCompile(`^p?(\d{1,3})$`)
	// priorityRemark is what people put after it, as in "1 (highest)" or "High - blocks the release".
	priorityRemark = regexp.MustCompile(`\s+(\(.*\)|[-–—]\s.*)$`)
	// A label such as "low" or "1" could be about anything.
	priorityLabel = regexp.MustCompile(`^(?:(p\d)|priority[ :/_-]+(\w+)|(\w+)[ _-]priority)$`)
)

func parsePriority(word string) (level int, ok bool) {
	if match := priorityNumber.FindStringSubmatch(word); match != nil {
		level, err := strconv.Atoi(match[1])
		return level, err == nil
	}
	level, ok = priorityWords[word]
	return level, ok
}

// LabelPriority returns the most urgent priority that labels such as P1,
// "priority: high" or priority/high give. If none does, it returns Normal and false.
func LabelPriority(labels []string) (int, bool) {
	var found []int
	for _, label := range labels {
		if match := priorityLabel.FindStringSubmatch(strings.ToLower(label)); match != nil {
			if level, ok := parsePriority(strings.Join(match[1:], "")); ok {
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
		word := strings.Trim(priorityRemark.ReplaceAllString(it.text, ""), "*_`.")
		switch level, ok := parsePriority(strings.ToLower(word)); {
		case !ok:
			b.reject(it.text, "This is not a priority. Use %s.", priorityForms)
		case stated && level != b.Priority:
			b.reject(it.text, "This is a second priority. Keep one.")
		default:
			b.Priority, stated = level, true
		}
	}
}
