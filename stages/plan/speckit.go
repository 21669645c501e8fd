package plan

import (
	"path"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/markdown"
)

// specKitTask reads "T001 [P] [US1] text".
func specKitTask(text string) (id, title string, parallel, ok bool) {
	text = strings.TrimLeft(text, "*`[")
	end := strings.IndexFunc(text+" ", func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":*`][", r) })
	id, title = strings.TrimSuffix(text[:end], "."), afterSeparator(strings.TrimLeft(text[end:], "*`]"))
	number, found := cutPrefixFold(id, "T")
	if number = strings.TrimPrefix(number, "-"); !found || number == "" || !unicode.IsDigit(rune(number[0])) {
		return "", "", false, false
	}
	for {
		tag, rest, closed := strings.Cut(title, "]")
		tag, opened := strings.CutPrefix(strings.TrimLeft(tag, "*`"), "[")
		if !opened || !closed || strings.HasPrefix(rest, "(") {
			return "T" + id[1:], title, parallel, true
		}
		parallel = parallel || strings.EqualFold(tag, "P")
		if strings.HasPrefix(title, "*") || strings.HasPrefix(title, "`") {
			rest = strings.TrimLeft(rest, "*`")
		}
		title = afterSeparator(rest)
	}
}

func isSpecKitTask(b markdown.Block) bool {
	if b.Box == 0 {
		return false
	}
	_, _, _, ok := specKitTask(b.Text)
	return ok
}

// specKitStories reads the tasks of a Spec Kit tasks.md, with their order.
func specKitStories(src *source, doc *markdown.Document) ([]boxedStory, error) {
	var stories []boxedStory
	var groups [][]*Story
	phase, joinable := "", false
	for i, b := range doc.Blocks {
		if b.Kind == markdown.Heading {
			phase, joinable = headline(b.Text), false
		}
		if box, rest, odd := oddBox(b); odd {
			if id, _, _, isTask := specKitTask(rest); isTask {
				return nil, src.unclearBox(b, box, id)
			}
		}
		if !isSpecKitTask(b) {
			continue
		}
		id, title, parallel, _ := specKitTask(b.Text)
		task := &Story{ID: id, Title: title, Marked: b.Ticked, Line: b.Line, Files: pathsIn(title)}
		task.Text = doc.Unticked(taskSection(doc, i))
		if phase != "" {
			task.Text = "## " + phase + "\n\n" + task.Text
		}
		task.Criteria = []string{title}
		stories = append(stories, boxedStory{Story: task, boxes: doc.Blocks[i : i+1]})
		if !parallel || !joinable {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], joinable = append(groups[len(groups)-1], task), parallel
	}
	inOrder(groups)
	return stories, nil
}

// taskSection returns the item doc.Blocks[i] with what is indented under it.
func taskSection(doc *markdown.Document, i int) markdown.Section {
	section := markdown.Section{Heading: doc.Blocks[i], Body: doc.Blocks[i+1:], End: len(doc.Source)}
	for n, b := range section.Body {
		if b.Kind == markdown.Heading || b.Level <= section.Heading.Level || isSpecKitTask(b) {
			section.Body, section.End = section.Body[:n], b.Start
			break
		}
	}
	return section
}

// pathsIn picks the paths out of a sentence. It cannot tell what becomes of them.
func pathsIn(sentence string) []File {
	var files []File
	for word := range strings.FieldsSeq(sentence) {
		word = strings.TrimRight(strings.TrimLeft(word, "`(\"'"), "`),.;:\"'")
		if strings.Contains(word, "/") && !strings.HasPrefix(word, "/") && !strings.HasSuffix(word, "/") && looksLikePath(word) {
			files = append(files, File{Path: cleanPath(word), Action: Touch})
		}
	}
	return files
}

func readSpecKit(root string, src *source, doc *markdown.Document) (*Plan, error) {
	stories, err := specKitStories(src, doc)
	if err != nil {
		return nil, err
	}
	dir := path.Dir(src.path)
	theme, _ := cutPrefixFold(doc.Title(), "tasks:")
	p := &Plan{Format: SpecKit, MarkFile: src.path, Theme: theme}
	if dir != "." {
		p.Name = path.Base(dir)
	}
	p.Context = existing(root, path.Join(dir, "spec.md"), path.Join(dir, "plan.md"), path.Join(dir, "data-model.md"),
		path.Join(dir, "research.md"), ".specify/memory/constitution.md")
	for _, s := range stories {
		p.Stories = append(p.Stories, s.Story)
	}
	return p, nil
}
