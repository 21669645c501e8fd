package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/jsondoc"
	"github.com/sluice/sluice/internal/markdown"
)

func isDoneFlag(member jsondoc.Value) bool {
	return member.Is("passes") || member.Is("complete") || member.Is("completed") || member.Is("done")
}

func isDoneStatus(status string) bool {
	switch markdown.Label(status) {
	case "done", "completed", "complete", "passed":
		return true
	}
	return false
}

// flagValue reads a done flag. A null one is unset.
func flagValue(flag jsondoc.Value) (set, ok bool) {
	switch strings.ToLower(strings.TrimSpace(flag.Text)) {
	case "true", "yes", "1":
		return true, true
	case "false", "no", "0", "":
		return false, flag.Kind != jsondoc.Array && flag.Kind != jsondoc.Object
	}
	return false, false
}

// prdMarked reads a story's done mark. Flags decide where there are any, since
// the loops that write both leave "status" behind.
func prdMarked(src *source, story jsondoc.Value) (bool, error) {
	var first jsondoc.Value
	marked := isDoneStatus(story.Get("status").Text)
	for _, flag := range story.Items {
		if !isDoneFlag(flag) {
			continue
		}
		set, ok := flagValue(flag)
		switch {
		case !ok:
			return false, src.errorIn(flag, "%q is neither true nor false", flag.Key).WithFix("Write true or false.")
		case first.Exists() && set != marked:
			return false, src.errorIn(flag, "%q and %q disagree on whether this story is done", first.Key, flag.Key).WithFix("Make them agree.")
		}
		first, marked = flag, set
	}
	return marked, nil
}

// prdMarkEdits sets each mark that the story has, in the file's own words. A
// story without one gains the kind that its neighbours have.
func prdMarkEdits(src *source, story *Story, done bool) ([]edit, error) {
	_, stories, err := prdStories(src)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(stories, func(s prdStory) bool { return s.ID == story.ID && s.Title == story.Title })
	if at < 0 {
		return nil, storyGone(src, story)
	}
	if stories[at].Marked == done {
		return nil, nil
	}
	object := stories[at].value
	var edits []edit
	for _, member := range object.Items {
		switch {
		case isDoneFlag(member):
			edits = append(edits, member.Replace(strconv.FormatBool(done)))
		case member.Is("status") && len(member.Items) == 0 && isDoneStatus(member.Text) != done:
			edits = append(edits, member.Replace(jsondoc.Quote(statusWord(stories, done))))
		}
	}
	if len(edits) > 0 {
		return edits, nil
	}
	mark := `"passes": true`
	if word := statusInUse(stories, true); word != "" && !object.Get("status").Exists() {
		mark = `"status": ` + jsondoc.Quote(word)
	}
	return []edit{object.Append(src.text, mark)}, nil
}

// statusInUse returns the file's own word for done, or for not yet begun, or "".
func statusInUse(stories []prdStory, done bool) string {
	for _, s := range stories {
		word := s.value.Get("status").Text
		unbegun := slices.Contains([]string{"pending", "open", "todo", "to do", "not started", "backlog"}, markdown.Label(word))
		if done && isDoneStatus(word) || !done && unbegun {
			return word
		}
	}
	return ""
}

func statusWord(stories []prdStory, done bool) string {
	switch word := statusInUse(stories, done); {
	case word != "":
		return word
	case !done && statusInUse(stories, true) == "done":
		return "open"
	case !done:
		return "pending"
	case statusInUse(stories, false) == "pending":
		return "completed"
	}
	return "done"
}
