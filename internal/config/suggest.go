package config

import (
	"fmt"
	"strings"
)

// suggest returns a sentence that helps from a wrong word to one of choices.
func suggest(word string, choices []string) string {
	const most = 20
	list := strings.Join(choices[:min(len(choices), most)], ", ")
	if len(choices) > most {
		list += " and more"
	}
	if near := nearest(word, choices); distance(word, near) <= len(near)/2 {
		return fmt.Sprintf("Did you mean %q? The choices are %s.", near, list)
	}
	return "The choices are " + list + "."
}

// nearest returns the first of the choices that are fewest edits from word.
func nearest(word string, choices []string) string {
	best, least := "", 0
	for _, choice := range choices {
		if d := distance(word, choice); best == "" || d < least {
			best, least = choice, d
		}
	}
	return best
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours between the beginnings of two words, whatever their case.
func distance(a, b string) int {
	a, b = strings.ToLower(a[:min(len(a), maxIDLength)]), strings.ToLower(b[:min(len(b), maxIDLength)])
	twoUp, oneUp, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		twoUp, oneUp, row = oneUp, row, twoUp
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(oneUp[j], row[j-1], oneUp[j-1]) + 1
			switch {
			case a[i-1] == b[j-1]:
				row[j] = oneUp[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = min(row[j], twoUp[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
