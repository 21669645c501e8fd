package markdown

import "strings"

// CodeBlock returns text as a code block that nothing in it can close, or "" for no text.
func CodeBlock(language, text string) string {
	if text = strings.Trim(text, "\n"); text == "" {
		return ""
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence
}

// Escape returns prose in which no HTML, heading or code block opens.
func Escape(prose string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(prose, "<", "&lt;")) {
		if start := strings.TrimLeft(line, " "); strings.HasPrefix(start, "#") || strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
			line = `\` + start
		}
		text.WriteString(line)
	}
	return text.String()
}

// List returns items as a list, or "" for none.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// Titled returns body as a section of the second level, or "" for no body.
func Titled(title, body string) string {
	if body = strings.TrimSpace(body); body == "" {
		return ""
	}
	return "## " + title + "\n\n" + body + "\n\n"
}
