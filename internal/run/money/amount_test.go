package money

import "testing"

func TestAnAmountReadsAsDollars(t *testing.T) {
	for amount, want := range map[Amount]string{
		0: "$0.00", Cent / 2: "$0.0050", 999 * Dollar: "$999.00", 1000*Dollar - 1: "$1,000.00",
		1234567*Dollar + 89*Cent: "$1,234,567.89",
	} {
		if got := amount.String(); got != want {
			t.Errorf("%d microdollars read %s, want %s", amount, got, want)
		}
	}
}
