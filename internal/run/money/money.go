// Package money counts what models cost, and names the caps on it.
package money

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Amount is an amount in millionths of a US dollar.
type Amount int64

// The units.
const (
	Cent   Amount = 10_000
	Dollar Amount = 100 * Cent
)

// A comma is taken only before cents, as String writes it: "1,500" means different amounts in different countries.
var dollars = regexp.MustCompile(`^(\d{1,7}(\.\d{0,6})?|\.\d{1,6}|(\d{1,3}|\d,\d{3}),\d{3}\.\d\d)$`)

// Parse reads an amount of dollars such as "15", "$2.50" or "20 USD".
func Parse(text string) (Amount, error) {
	number := strings.TrimSpace(strings.TrimSuffix(strings.ToUpper(strings.Trim(text, "$ \t")), "USD"))
	if !dollars.MatchString(number) {
		return 0, fmt.Errorf("%q is not an amount of dollars such as 15 or 2.50", text)
	}
	amount, err := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
	return Amount(math.Round(amount * float64(Dollar))), err
}

// String rounds to cents, but never shows a real cost as nothing.
func (m Amount) String() string {
	if 0 < m && m < Cent {
		return fmt.Sprintf("$%.4f", float64(max(m, 100))/float64(Dollar))
	}
	cents := (m + Cent/2) / Cent
	return fmt.Sprintf("$%s.%02d", humanize.Comma(int64(cents/100)), cents%100)
}
