package report_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/ui/report"
)

// A model's name comes from a repository's settings, or from the provider.
func ledgerOf(model string) []report.Table {
	return report.Ledger{ByModel: []report.Share{{Name: model, Cost: 1_500_001}}}.Tables()
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	for model, want := range map[string]string{
		"claude-sonnet":  "claude-sonnet",
		"a \"b\", c\nd":  `a "b", c d`,
		"=1+1":           "'=1+1",
		"+1":             "'+1",
		"-1":             "'-1",
		"@SUM(A1)":       "'@SUM(A1)",
		"\t\r\u00a0 =1":  "'=1",
		"\u200b\ufeff=1": "'=1",
		"＝1":             "'＝1",
		`"=1`:            `'"=1`,
		"a;=1;; +2":      "a;'=1;;' +2",
	} {
		var out strings.Builder
		check(t, report.WriteCSV(&out, ledgerOf(model)...))
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		check(t, err)
		if !slices.ContainsFunc(records,
			func(r []string) bool { return slices.Equal(r, []string{"By model", want, "Spend", "1.500001"}) }) {
			t.Errorf("%q is not written as %q:\n%s", model, want, &out)
		}
	}
}

func TestNoMarkdownCellIsMarkup(t *testing.T) {
	for model, want := range map[string]string{"gpt-5.1": "gpt-5.1", "[a](b) @all": "`[a](b) @all`",
		"www.example.com": "`www.example.com`", "a|<b>": "<code>a&#124;&lt;b></code>"} {
		var out strings.Builder
		check(t, report.WriteMarkdown(&out, ledgerOf(model)...))
		if !strings.Contains(out.String(), "\n| "+want+" | $1.50 |") {
			t.Errorf("%q is not written as %q:\n%s", model, want, &out)
		}
	}
}
