package backtest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// An Estimate is a figure with its 95% interval.
type Estimate[T cmp.Ordered] struct {
	Value T `json:"value"`
	Low   T `json:"low"`
	High  T `json:"high"`
}

// wilson is the score interval of a share, which stays sensible for few trials, and at 0 and 1.
func wilson(hits, trials int) Estimate[float64] {
	if trials == 0 {
		return Estimate[float64]{High: 1}
	}
	const z = 1.96
	n, share := float64(trials), float64(hits)/float64(trials)
	centre, spread := share+z*z/(2*n), z*math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Estimate[float64]{share, max((centre-spread)/scale, 0), min((centre+spread)/scale, 1)}
}

// bootstrap measures samples that are drawn with replacement. Its seed is fixed, so a result always reads the same.
func bootstrap[A any, T cmp.Ordered](all []A, measure func(sample []A) T) Estimate[T] {
	const rounds = 1000
	random, sample := rand.New(rand.NewPCG(1, 1)), slices.Clone(all)
	whole, figures := measure(sample), make([]T, rounds)
	for round := range figures {
		for i := range sample {
			sample[i] = all[random.IntN(len(all))]
		}
		figures[round] = measure(sample)
	}
	slices.Sort(figures)
	return Estimate[T]{whole, figures[rounds/40], figures[rounds-1-rounds/40]}
}

// signTest is the chance that a fair coin splits its throws at least as unevenly: McNemar's exact test.
func signTest(a, b int) float64 {
	n := a + b
	var tail float64
	for k, chance := 0, math.Pow(0.5, float64(n)); k <= min(a, b); k++ {
		tail, chance = tail+chance, chance*float64(n-k)/float64(k+1)
	}
	return min(2*tail, 1)
}
