package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

func criteriaPart(stories []*Story) Part {
	part := Part{ID: "criteria", Title: "Testable criteria", fix: "Say what someone would do and what they would see: a command, an input, an output, a number."}
	for _, s := range stories {
		if len(s.Criteria) == 0 {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: "(none)", Problem: "no acceptance criteria"})
		}
		for _, criterion := range s.Criteria {
			part.Items = append(part.Items, Item{Story: s.ID, Subject: criterion, Problem: untestable(criterion)})
		}
	}
	return part
}

// untestable says why nobody could tell whether a criterion is met, or returns "".
// It goes by English wording, and gives any other language the benefit of the doubt.
func untestable(criterion string) string {
	words := strings.Fields(markdown.Label(withoutCode(criterion)))
	if phrase := vaguePhrase(words, hasDigit(criterion)); phrase != "" {
		return fmt.Sprintf("vague wording: %q", phrase)
	}
	if !isConcrete(criterion) && !slices.ContainsFunc(words, isObservable) {
		return "nothing observable"
	}
	return ""
}

// withoutCode drops what is quoted: an output may well say "looks good".
func withoutCode(text string) string {
	var quote rune
	return strings.Map(func(r rune) rune {
		switch {
		case quote == 0 && (r == '`' || r == '"'):
			quote = r
		case quote == r:
			quote = 0
		case quote == 0:
			return r
		}
		return ' '
	}, text)
}

// praise is a kind of vague wording: an ending, and a verb at most reach words
// before it. One without verbs is vague wherever it stands.
type praise struct {
	endings, verbs string
	reach          int
	measurable     bool // a number in the criterion excuses it
}

const being = "is are be feel feels remain remains stay stays"

var praises = [...]praise{
	{endings: "correctly properly well fine nicely smoothly appropriately reliably as-expected", reach: 5,
		verbs: "work works working behave behaves handle handles handled perform performs scale scales"},
	{endings: "correctly properly well fine smoothly as-expected", verbs: "function functions run runs", reach: 1},
	{endings: "good great nice right professional polished", verbs: "look looks " + being, reach: 1},
	{endings: "secure reliable robust scalable maintainable elegant", verbs: being, reach: 1},
	{endings: "fast quick performant efficient snappy", verbs: being, reach: 1, measurable: true},
	{endings: "intuitive seamless user-friendly easy-to-use"},
}

// vaguePhrase returns the first praise that no test could confirm.
func vaguePhrase(words []string, measured bool) string {
	// Set phrases become one word, and words that only intensify go.
	text := " " + strings.Join(words, " ") + " "
	for _, phrase := range []string{"as expected", "user friendly", "easy to use", "as well", "well formed", "well known", "well defined"} {
		text = strings.ReplaceAll(text, " "+phrase+" ", " "+strings.ReplaceAll(phrase, " ", "-")+" ")
	}
	words = slices.DeleteFunc(strings.Fields(text), func(word string) bool { return isOneOf(word, "very really reasonably fully highly always more") })
	for i, word := range words {
		for _, p := range praises {
			if !isOneOf(word, p.endings) || p.measurable && measured {
				continue
			}
			if p.verbs == "" {
				return word
			}
			reach := p.reach
			if i > 0 && words[i-1] == "and" { // "is simple and fast"
				reach += 2
			}
			for at := i - 1; at >= max(i-reach, 0); at-- {
				if isOneOf(words[at], p.verbs) {
					return strings.ReplaceAll(strings.Join(words[at:i+1], " "), "-", " ")
				}
			}
		}
	}
	return ""
}

// isConcrete reports whether text names a number, a quotation, a path or an
// identifier, or is not in English.
func isConcrete(text string) bool {
	if hasDigit(text) || strings.ContainsAny(text, "`\"=_@$%<>{}") || strings.Contains(text, " '") || strings.Contains(text, "()") ||
		strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return true
	}
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimRight(strings.TrimLeft(word, "("), ".,;:)")
		camel := len(word) > 1 && strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
		if camel || strings.ContainsAny(word, "/.") || strings.HasPrefix(word, "--") {
			return true
		}
	}
	return false
}

// isObservable reports whether a word, in any of its forms, is something that a
// program can be seen to do or have.
func isObservable(word string) bool {
	for _, ending := range []string{"", "s", "es", "d", "ed", "ing"} {
		stem, found := strings.CutSuffix(word, ending)
		if n := len(stem); found && n > 1 {
			if known := observables(); known[stem] || known[stem+"e"] || known[stem[:n-1]+"y"] || stem[n-1] == stem[n-2] && known[stem[:n-1]] {
				return true
			}
		}
	}
	return false
}

var observables = sync.OnceValue(func() map[string]bool {
	const words = `accept add allow appear append apply assert ask block build built calculate call cancel capture change check clear
		click close compile complete compute configure contain convert copy count cover create declare default define delete deny detect disable
		disappear display document download drop emit enable equal exclude exist exit export expose extract fail fetch filter find flag
		generate give hide hidden highlight hold ignore implement import include insert install keep kept link list load log map mark match
		merge move navigate notify omit open output parse pass persist post preserve print produce prompt publish raise read receive record
		redirect reflect refuse register reject remove rename render replace report require reset respond restore resume retry return run save
		see select send sent serve set show shown skip sort start stop store stream submit subscribe succeed support switch throw toggle track trigger update
		upload use validate verify visible warn write written
		button column command endpoint error field file folder header message row status table test`
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
})
