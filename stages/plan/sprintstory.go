package plan

import (
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// part is one of the labelled parts of a story in sprint Markdown.
type part int

const (
	partOther part = iota
	partDepends
	partGroup
	partRef
	partFiles
	partCriteria
	partVerify
	partProse // known, but only for the agent to read
)

func storyPart(label string) part {
	switch label {
	case "depends on", "depends", "dependson", "dependencies", "blocked by":
		return partDepends
	case "parallel group":
		return partGroup
	case "story ref":
		return partRef
	case "files", "files to create modify", "files to create or modify", "files to modify create", "files to create", "files to modify":
		return partFiles
	case "acceptance criteria", "criteria":
		return partCriteria
	case "verification", "verification command", "verification commands", "verify":
		return partVerify
	case "implementation instructions", "interface contract", "rollback", "priority":
		return partProse
	}
	return partOther
}

// readStoryParts fills in a story from what stands under its heading. A part
// starts at a heading, or at a line such as "**Depends on**: none".
func (p *Plan) readStoryParts(src *source, story *Story, body markdown.Blocks) error {
	for len(body) > 0 {
		opener, rest := body[0], body[1:]
		label, value := partLabel(opener)
		part := storyPart(label)
		if body = rest; part == partOther || part == partProse {
			continue
		}
		n := 0
		for n < len(rest) && !endsPart(opener, rest[n]) {
			n++
		}
		content := rest[:n]
		if value != "" {
			content = append(markdown.Blocks{{Text: value, Line: opener.Line}}, content...)
		}
		switch body = rest[n:]; part {
		case partDepends:
			if err := readDependsOn(src, story, label, value, content); err != nil {
				return err
			}
		case partGroup:
			story.group = value
		case partRef:
			story.Ref = strings.Trim(value, "`")
		case partFiles:
			story.Files = append(story.Files, filesIn(label, content)...)
		case partCriteria:
			story.Criteria = append(story.Criteria, criteriaIn(content)...)
		case partVerify:
			story.Verify = append(story.Verify, p.verification(src, markdown.Section{Heading: opener, Body: content})...)
		}
	}
	return nil
}

// partLabel returns the label that a block opens with, and any value after it.
// In a list only a bold label counts: "- Verify: it prints" is an instruction.
func partLabel(b markdown.Block) (label, value string) {
	if b.Kind == markdown.Fence || b.Box != 0 {
		return "", ""
	}
	label, value = markdown.Field(b.Text)
	bold := strings.HasPrefix(b.Text, "**") || strings.HasPrefix(b.Text, "__")
	switch {
	case b.Kind == markdown.Heading && label == "":
		name, _, _ := strings.Cut(b.Text, "(")
		return markdown.Label(name), ""
	case b.Kind == markdown.Heading, label == "depends on":
		return label, value
	case b.Kind == markdown.Item && (!bold || b.Level > 0), !bold && label == "verify":
		return "", ""
	}
	return label, value
}

func endsPart(opener, next markdown.Block) bool {
	label, _ := partLabel(next)
	if storyPart(label) != partOther {
		return true
	}
	if opener.Kind == markdown.Heading {
		return next.Kind == markdown.Heading && next.Level <= opener.Level
	}
	return next.Kind == markdown.Heading || label != "" && strings.HasPrefix(next.Text, "**") && next.Kind == opener.Kind
}

func filesIn(label string, blocks markdown.Blocks) []File {
	var files []File
	usual := actionOf(strings.TrimPrefix(label, "files to "))
	for _, b := range blocks {
		if b.Kind != markdown.Item && !strings.HasPrefix(b.Text, "|") && !strings.HasPrefix(b.Text, "`") || b.Kind == markdown.Fence {
			continue
		}
		for _, file := range fileClaims(b.Text) {
			if file.Action == Touch {
				file.Action = usual
			}
			if b.Level < 2 || looksLikePath(file.Path) { // a nested item tends to name a symbol
				files = append(files, file)
			}
		}
	}
	return files
}

// readDependsOn reads the ids after the label, or else in the list under it.
func readDependsOn(src *source, story *Story, label, value string, content markdown.Blocks) error {
	if value != "" && !strings.HasSuffix(value, ",") {
		content = content[:1]
	}
	for _, b := range content {
		ids, unclear := dependencyList(b.Text)
		if unclear != "" && label == "dependencies" && !strings.Contains(strings.ToUpper(b.Text), "STORY") {
			continue // libraries, not stories
		}
		if unclear != "" {
			return src.errorAt(b.Line, "cannot tell which stories %s depends on: %q is not a story's id", story.ID, unclear).
				WithFix("List ids, as in \"**Depends on**: STORY-1.1, STORY-1.2\", or write \"none\". Put remarks in brackets.")
		}
		story.DependsOn = append(story.DependsOn, ids...)
	}
	return nil
}

// dependencyList reads "A-1, A-2 (why) and A-3 — why". It returns the first
// word that cannot be an id, if there is one.
func dependencyList(text string) (ids []string, unclear string) {
	text, _, _ = strings.Cut(withoutBrackets(text), "|")
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		if saysNone(clause) {
			continue
		}
		words := strings.FieldsFunc(clause, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`*[]\"'&+", r) })
		for i := 0; i < len(words); i++ {
			word := strings.TrimRight(words[i], ".:")
			isRemark := strings.Trim(word, "-–—") == "" || i > 0 && strings.HasSuffix(words[i-1], ":")
			switch {
			case isRemark && !namesStory(words[i:]):
				return ids, firstStory(text[strings.Index(text, clause)+len(clause):])
			case isRemark:
				return nil, strings.TrimSpace(clause) // a range, or a remark that names a story
			case strings.EqualFold(word, "and"), saysNone(word):
			case strings.EqualFold(word, "story") && i+1 < len(words):
				i++
				ids = append(ids, "STORY-"+strings.TrimRight(words[i], ".:"))
			case hasDigit(word) || namesStory(words[i:i+1]):
				ids = append(ids, word)
			default:
				return nil, word
			}
		}
	}
	return ids, ""
}

func namesStory(words []string) bool { return firstStory(strings.Join(words, " ")) != "" }

// firstStory returns the first word of text that is plainly a story's id.
func firstStory(text string) string {
	for word := range strings.FieldsSeq(text) {
		if _, found := cutPrefixFold(word, "story-"); found || looksLikeID(word) && strings.Contains(word, "-") {
			return word
		}
	}
	return ""
}

// withoutBrackets drops remarks in round brackets, and the targets of links.
func withoutBrackets(text string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return ' '
	}, text)
}
