package plan

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/jsondoc"
)

// listOf returns the items of a list. A lone value is a list of one.
func listOf(v jsondoc.Value) []jsondoc.Value {
	switch {
	case v.Kind == jsondoc.Array:
		return v.Items
	case v.Kind == jsondoc.Object || strings.TrimSpace(v.Text) != "":
		return []jsondoc.Value{v}
	}
	return nil
}

func (s *prdStory) readDependencies(src *source) error {
	for _, list := range s.value.Items {
		if !list.Is("dependsOn") && !list.Is("dependencies") && !list.Is("blockedBy") {
			continue
		}
		s.declares = s.declares || list.Kind != jsondoc.Null
		for _, item := range listOf(list) {
			if item.Kind == jsondoc.Object {
				item = item.Get("id")
			}
			switch {
			case item.Kind != jsondoc.String && item.Kind != jsondoc.Number:
				return src.errorIn(list, "%q of %s holds something that is not a story's id", list.Key, s.ID).
					WithFix(`Write it as ["US-001", "US-002"].`)
			case saysNone(item.Text):
			case list.Kind == jsondoc.Array:
				s.DependsOn = append(s.DependsOn, item.Text)
			default:
				s.DependsOn = append(s.DependsOn, strings.Split(item.Text, ",")...)
			}
		}
	}
	return nil
}

func (s *prdStory) readCriteria(src *source) error {
	list := s.value.Get("acceptanceCriteria", "criteria", "acceptance", "steps")
	if !list.Exists() {
		list = s.value.Get("test").Get("assertions")
	}
	for _, item := range listOf(list) {
		text := item
		if item.Kind == jsondoc.Object {
			text = item.Get("text", "description", "criterion", "title", "then", "testCommand")
			if command := strings.TrimSpace(item.Get("testCommand").Text); command != "" {
				s.Verify = append(s.Verify, command)
			}
		}
		if text.Kind != jsondoc.String {
			return src.errorIn(item, "a criterion of %s has no text", s.ID).WithFix(`Write it as a string, or as {"text": "...", "testCommand": "..."}.`)
		}
		if criterion := strings.TrimSpace(text.Text); criterion != "" {
			s.Criteria = append(s.Criteria, criterion)
		}
	}
	commands, err := prdCommands(src, s.value.Get("testCommand"), s.value.Get("verifyCommand"), s.value.Get("verifyCommands"))
	s.Verify = append(s.Verify, commands...)
	return err
}

func (s *prdStory) readFiles() {
	for _, list := range s.value.Items {
		action := Touch
		switch {
		case list.Is("filesToCreate"):
			action = Create
		case list.Is("filesToModify"):
			action = Modify
		case !slices.ContainsFunc([]string{"files", "file", "testFiles", "testFile", "implFile"}, list.Is):
			continue
		}
		for _, item := range listOf(list) {
			if name := strings.TrimSpace(item.Text); name != "" && !strings.Contains(name, " ") {
				s.Files = append(s.Files, File{Path: cleanPath(name), Action: action})
			}
		}
	}
}

// prdCommands reads commands from strings, lists of them, and objects that
// either have a "command" or map names to commands.
func prdCommands(src *source, values ...jsondoc.Value) ([]string, error) {
	var commands []string
	for _, v := range values {
		if named := v.Get("command", "cmd", "run"); named.Exists() {
			v = named
		}
		switch v.Kind {
		case jsondoc.Null:
		case jsondoc.String:
			if command := strings.TrimSpace(v.Text); command != "" {
				commands = append(commands, command)
			}
		case jsondoc.Array, jsondoc.Object:
			inner, err := prdCommands(src, v.Items...)
			if err != nil {
				return nil, err
			}
			commands = append(commands, inner...)
		case jsondoc.Bool, jsondoc.Number:
			return nil, src.errorIn(v, "%s is not a command", v.Text).WithFix(`Write commands as strings, as in ["go test ./..."].`)
		}
	}
	return commands, nil
}

// prdText writes a story out as Markdown: every member but those that record
// progress, so that the agent also gets what this package does not know.
func prdText(s *Story, v jsondoc.Value) string {
	var text strings.Builder
	text.WriteString("## " + s.ID + ": " + oneLine(s.Title) + "\n")
	for _, member := range v.Items {
		if member.Is("id") || member.Is("title") || isProgress(member) || len(listOf(member)) == 0 {
			continue
		}
		text.WriteString("\n**" + member.Key + "**:")
		if member.Kind != jsondoc.Array {
			text.WriteString(" ")
			writeValue(&text, member)
		}
		for _, item := range member.Items {
			if member.Kind == jsondoc.Array {
				text.WriteString("\n- ")
				writeValue(&text, item)
			}
		}
		text.WriteString("\n")
	}
	return strings.TrimSpace(text.String())
}

func writeValue(text *strings.Builder, v jsondoc.Value) {
	text.WriteString(v.Text)
	separator := ""
	for _, item := range v.Items {
		if isProgress(item) && (item.Kind != jsondoc.Number || !item.Is("status")) { // an HTTP status is content
			continue
		}
		text.WriteString(separator)
		if item.Key != "" {
			text.WriteString(item.Key + ": ")
		}
		writeValue(text, item)
		separator = "; "
	}
}

func isProgress(member jsondoc.Value) bool {
	return isDoneFlag(member) || slices.ContainsFunc(
		[]string{"status", "lastRun", "startedAt", "completedAt", "updatedAt", "completionNotes", "attempts"}, member.Is)
}
