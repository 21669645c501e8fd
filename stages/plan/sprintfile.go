package plan

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// readSprint reads sprint Markdown.
func readSprint(src *source, doc *markdown.Document) (*Plan, error) {
	p := &Plan{Format: SprintMarkdown}
	titled, theme := sprintTitle(doc.Title())
	named, isNamed := sprintNumber(path.Base(src.path))
	p.Number, p.Theme = titled, theme
	if isNamed {
		p.Number = named
	}
	p.Name = fmt.Sprintf("sprint-%d", p.Number)

	pastPreamble := false
	for i := 0; i < len(doc.Blocks); i++ {
		b := doc.Blocks[i]
		id, title, isStory := storyHeading(b.Text)
		label := markdown.Label(b.Text)
		pastPreamble = pastPreamble || b.Kind == markdown.Heading && b.Level > 1
		if pastPreamble && isStoryPart(b) {
			return nil, src.errorAt(b.Line, "%q stands outside any story", b.Text).
				WithFix("Give the story above it a heading such as \"## STORY-1.1: Title\".")
		}
		if b.Kind != markdown.Heading || !isStory && !isSprintPart(label) {
			continue
		}
		flat := isStory // until the story shows a deeper heading
		section := doc.SectionUntil(i, func(next markdown.Block) bool {
			flat = flat && next.Level <= b.Level
			return endsSection(b, next, isStory, flat)
		})
		i += len(section.Body)
		switch {
		case isStory:
			story := &Story{ID: id, Title: title, Text: strings.TrimRight(doc.Unticked(section), "-\n "), Line: b.Line}
			if err := p.readStoryParts(src, story, section.Body); err != nil {
				return nil, err
			}
			p.Stories = append(p.Stories, story)
		case strings.HasSuffix(label, "goal"):
			p.Goal = section.Body.Text()
		default:
			p.Verify = append(p.Verify, p.verification(src, section)...)
		}
	}
	return p, nil
}

// sprintTitle reads "Sprint 2: theme". Any other title is the theme of sprint 1.
func sprintTitle(title string) (number int, theme string) {
	rest, found := cutPrefixFold(unadorned(title), "sprint")
	rest = strings.TrimLeft(rest, " -#")
	theme = strings.TrimLeft(rest, "0123456789")
	number, err := strconv.Atoi(rest[:len(rest)-len(theme)])
	if !found || err != nil {
		return 1, title
	}
	return number, afterSeparator(theme)
}

// sprintNumber reads the N of a file named sprint-N.md or sprint-N-theme.md.
func sprintNumber(name string) (int, bool) {
	rest, found := cutPrefixFold(name, "sprint")
	rest = strings.TrimLeft(rest, "-_ ")
	tail := strings.TrimLeft(rest, "0123456789")
	number, err := strconv.Atoi(rest[:len(rest)-len(tail)])
	return number, found && err == nil && isMarkdown(name)
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".md" || extension == ".markdown"
}

// storyHeading reads "STORY-1.1: title", "Story 1.1 — title" and "US-7: title".
func storyHeading(heading string) (id, title string, ok bool) {
	heading = unadorned(heading)
	rest, named := cutPrefixFold(heading, "story")
	if number := strings.TrimLeft(rest, "-‑–_ "); named && number != "" && (rest[0] == '-' || unicode.IsDigit(rune(number[0]))) {
		heading = "STORY-" + number
	} else {
		named = false
	}
	end := strings.IndexFunc(heading+" ", func(r rune) bool { return r == ':' || r == '：' || r == '—' || unicode.IsSpace(r) })
	if colon := strings.Index(heading, ": "); named && colon > end && strings.ContainsAny(heading[:end], "(<`") {
		end = colon // brackets hold the id together
	}
	id, rest = strings.TrimSuffix(heading[:end], "."), heading[end:]
	title = afterSeparator(rest)
	separated := title != strings.TrimSpace(rest)
	if named {
		return id, title, separated || title == "" || hasDigit(id)
	}
	return id, title, separated && looksLikeID(id)
}

// looksLikeID is true of US-001 and S1, and false of v2, 1.1 and Sprint-1.
func looksLikeID(word string) bool {
	number := strings.TrimLeftFunc(word, func(r rune) bool { return unicode.IsUpper(r) || r == '-' || r == '_' })
	return number != word && number != "" && unicode.IsDigit(rune(number[0])) && !strings.HasPrefix(word, "SPRINT")
}

// isSprintPart is true of the headings that belong to the sprint as a whole.
func isSprintPart(label string) bool {
	return label == "goal" || label == "sprint goal" || isSprintVerification(label) || storyPart(label) == partVerify
}

func isSprintVerification(label string) bool {
	before, _, found := strings.Cut(label, "verification")
	return found && strings.TrimRight(before, " 0123456789") == "sprint"
}

// endsSection keeps with a flat story the parts that stand at its own level, and
// never lets a section swallow a story that stands too deep.
func endsSection(opener, next markdown.Block, inStory, flat bool) bool {
	label := markdown.Label(next.Text)
	if id, _, isStory := storyHeading(next.Text); isStory {
		return next.Level <= opener.Level || !inStory || strings.HasPrefix(id, "STORY-")
	}
	if isSprintVerification(label) {
		return true
	}
	return next.Level < opener.Level || next.Level == opener.Level && (!flat || storyPart(label) == partOther)
}

// isStoryPart is true of what only a story has. Outside any, it means that the
// heading above was meant as a story, and would otherwise be dropped.
func isStoryPart(b markdown.Block) bool {
	label, _ := partLabel(b)
	if b.Kind == markdown.Heading {
		return b.Level > 2 && slices.Contains([]string{"acceptance criteria", "verification command", "files to create modify", "implementation instructions"}, label)
	}
	return b.Kind == markdown.Prose && (label == "depends on" || label == "parallel group")
}

// verification returns the commands of a section, and notes one that has words
// but no command.
func (p *Plan) verification(src *source, section markdown.Section) []string {
	commands := commandsIn(section.Body)
	if len(commands) == 0 && !saysNone(section.Body.Text()) {
		p.note(src.path, section.Heading.Line, "this verification has no command in a shell fence or in backticks, so nothing of it is run")
	}
	return commands
}

func (p *Plan) note(file string, line int, format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf("%s:%d: %s", file, line, fmt.Sprintf(format, args...)))
}
