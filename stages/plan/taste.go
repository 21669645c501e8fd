package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// contradictions finds what taste prefers and the constraints forbid outright.
// It stops a sprint, so a ban with a condition or a scope does not count.
func contradictions(taste, constraints document) *rollUp {
	found := newRollUp(Blocker, "Taste prefers what the constraints forbid", "Change one of the two documents.")
	forbidden := map[string]markdown.Block{}
	for _, b := range constraints.blocks {
		for _, clause := range clauses(b.Text) {
			for _, thing := range banned(clause) {
				forbidden[thing] = b
			}
		}
	}
	for _, b := range taste.blocks {
		for _, clause := range clauses(b.Text) {
			wish, _ := cutAnyPrefix(clause, "always ", "we ", "i ", "strongly ")
			wish, wished := cutAnyPrefix(wish, "prefer using ", "prefer to use ", "prefer ", "use ", "favor ", "favour ")
			things, _ := objects(wish)
			for _, thing := range things {
				// "lodash helpers" is lodash too.
				first, _, _ := strings.Cut(thing, " ")
				if ban := cmp.Or(forbidden[thing], forbidden[first]); wished && ban.Line > 0 {
					found.add(taste.at(b), taste.quote(b), taste.path)
					found.add(taste.at(b), constraints.quote(ban), constraints.path)
				}
			}
		}
	}
	return found
}

// clauses splits a line where a new statement may start, in lower case and without markup.
func clauses(text string) []string {
	text = strings.NewReplacer("`", "", "*", "", "’", "'", ". ", ";", ": ", ";", " — ", ";", " - ", ";", " (", ";").Replace(strings.ToLower(text))
	list := strings.Split(text, ";")
	for i, clause := range list {
		list[i] = strings.TrimFunc(clause, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".!)", r) })
	}
	return list
}

// banned returns what a clause forbids everywhere.
func banned(clause string) []string {
	rest, found := cutAnyPrefix(clause, "never use ", "do not use ", "don't use ", "must not use ", "no ", "forbid ")
	for _, ending := range []string{" forbidden", " banned", " prohibited", " not allowed", " must not be used"} {
		if subject, ends := strings.CutSuffix(clause, ending); ends && !found {
			rest, found = strings.TrimSuffix(strings.TrimSuffix(subject, " is"), " are"), true
		}
	}
	things, scope := objects(rest)
	if !found || !slices.Contains([]string{"", "anywhere", "ever", "allowed", "at all", "in this project", "in the project", "in this codebase"}, scope) {
		return nil
	}
	return things
}

// objects splits "classes and the enums in tests" into its things and their scope.
func objects(phrase string) (things []string, scope string) {
	var thing []string
	end := func() {
		if len(thing) > 0 {
			things, thing = append(things, strings.Join(thing, " ")), nil
		}
	}
	words := strings.Fields(strings.ReplaceAll(phrase, ",", " , "))
	for i, word := range words {
		switch {
		case isOneOf(word, "over instead rather not never to for in on at with when where that which unless except outside without if as because anywhere ever allowed"):
			end()
			return things, strings.Join(words[i:], " ")
		case isOneOf(word, ", and or nor"):
			end()
		case len(thing) > 0 || !isOneOf(word, "a an the no"):
			thing = append(thing, word)
		}
	}
	end()
	return things, ""
}

func cutAnyPrefix(s string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(s, prefix); found {
			return rest, true
		}
	}
	return s, false
}
