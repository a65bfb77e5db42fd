package proof

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/run/evidence"
)

const (
	maxFindings = 50
	maxQuote    = 80
	maxSubject  = 200
)

// settle sorts findings, drops repeats and bounds their number.
func settle(findings []evidence.Tampering) []evidence.Tampering {
	identity := func(a, b evidence.Tampering) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Detail, b.Detail))
	}
	for i := range findings {
		findings[i].Subject = clip(findings[i].Subject, maxSubject)
	}
	slices.SortFunc(findings, func(a, b evidence.Tampering) int { return cmp.Or(identity(a, b), a.Line-b.Line) })
	findings = slices.CompactFunc(findings, func(a, b evidence.Tampering) bool { return identity(a, b) == 0 })
	if len(findings) <= maxFindings {
		return findings
	}
	// The digest keeps a waiver of these findings from covering others.
	rest, digest := findings[maxFindings-1:], sha256.New()
	for _, f := range rest {
		fmt.Fprintf(digest, "%q %q %q %q\n", f.Kind, f.Path, f.Subject, f.Detail)
	}
	detail := fmt.Sprintf("has %d more findings (digest %x)", len(rest), digest.Sum(nil)[:6])
	return append(findings[:maxFindings-1], evidence.Tampering{Kind: moreFindings, Subject: "the change", Detail: detail})
}

// clip makes source text fit for one short line.
func clip(text string, size int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func quote(text string) string { return "`" + clip(strings.ReplaceAll(text, "`", "'"), maxQuote) + "`" }

// quoteFirst quotes the first of several things, and counts the rest.
func quoteFirst(texts []string) string {
	if len(texts) == 1 {
		return quote(texts[0])
	}
	return fmt.Sprintf("%s and %d more", quote(texts[0]), len(texts)-1)
}
