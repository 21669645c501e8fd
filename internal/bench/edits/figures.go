package edits

import (
	"math"
	"slices"
)

// Gain is how many times faster light was.
func (p Pair) Gain() float64 { return p.Stock.Seconds() / p.Light.Seconds() }

// Median returns the median of a figure over pairs, or NaN for none.
func Median(pairs []Pair, figure func(Pair) float64) float64 {
	if len(pairs) == 0 {
		return math.NaN()
	}
	var values []float64
	for _, p := range pairs {
		values = append(values, figure(p))
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// Worst returns the timed run in which light gained least.
func (r *Result) Worst() Pair {
	worst := r.First
	for _, p := range slices.Concat([]Pair{r.Everywhere}, r.Harmless, r.Breaking) {
		if p.Gain() < worst.Gain() {
			worst = p
		}
	}
	return worst
}
