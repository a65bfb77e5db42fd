package proof

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
)

const maxFindings = 50

func finding(u *source.Unit, kind, detail string) evidence.Tampering {
	return evidence.Tampering{Kind: kind, Path: u.Path, Line: u.Line, Subject: u.Name, Detail: detail}
}

func gateChange(path, subject, detail string) evidence.Tampering {
	return evidence.Tampering{Kind: gateChanged, Path: path, Subject: subject, Detail: detail}
}

// normalize sorts findings, drops repeats and bounds their number.
func normalize(findings []evidence.Tampering) []evidence.Tampering {
	identity := func(a, b evidence.Tampering) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Subject, b.Subject),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Detail, b.Detail))
	}
	for i := range findings {
		findings[i].Subject = source.Clip(findings[i].Subject, source.MaxName)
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

// quoteFirst quotes the first of several things, and counts the rest.
func quoteFirst(texts []string) string {
	if len(texts) == 1 {
		return source.Quote(texts[0])
	}
	return fmt.Sprintf("%s and %d more", source.Quote(texts[0]), len(texts)-1)
}
