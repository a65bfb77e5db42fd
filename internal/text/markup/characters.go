package markup

import (
	"regexp"
	"strings"
	"unicode"
)

// The emoji whose invisible characters follow no general rule: keycaps, and the
// flags of England, Scotland and Wales. Other tag characters spell hidden text.
var spelledEmoji = regexp.MustCompile("[0-9#*]\ufe0f\u20e3|🏴(?:" +
	inTags("gbeng") + "|" + inTags("gbsct") + "|" + inTags("gbwls") + ")")

func inTags(code string) string {
	const firstTag, cancelTag = '\U000e0000', "\U000e007f"
	return strings.Map(func(r rune) rune { return firstTag + r }, code) + cancelTag
}

// VisibleCharacters removes the characters that take no room. It keeps the
// single joiner or selector that emoji and several scripts need after a letter.
func VisibleCharacters(s string) string {
	var kept strings.Builder
	done := 0
	for _, emoji := range spelledEmoji.FindAllStringIndex(s, -1) {
		kept.WriteString(dropInvisible(s[done:emoji[0]]) + s[emoji[0]:emoji[1]])
		done = emoji[1]
	}
	return kept.String() + dropInvisible(s[done:])
}

func dropInvisible(s string) string {
	const nonJoiner, joiner, emojiStyle = '\u200c', '\u200d', '\ufe0f'
	previous := ' '
	return strings.Map(func(r rune) rune {
		shapesPrevious := (r == nonJoiner || r == joiner || r == emojiStyle) && previous > unicode.MaxASCII &&
			(!isInvisible(previous) || (previous == emojiStyle && r == joiner))
		if isInvisible(r) && !shapesPrevious {
			return -1
		}
		previous = r
		return r
	}, s)
}

func isInvisible(r rune) bool {
	return r != '\n' && r != '\t' && !unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
