package plan

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/markdown"
)

// buildDocuments are the paths of a Ridgeline build's documents; "" for one
// that it lacks.
type buildDocuments struct{ spec, constraints, taste string }

func documentsOf(root, build string) buildDocuments {
	shared := ridgelineHome(build)
	first := func(paths ...string) string { return cmp.Or(existing(root, paths...)...) }
	return buildDocuments{
		spec:        first(path.Join(build, "spec.md")),
		constraints: first(path.Join(build, "constraints.md"), path.Join(shared, "constraints.md")),
		taste:       first(path.Join(build, "taste.md"), path.Join(shared, "taste.md")),
	}
}

// ridgelineHome returns the .ridgeline folder of a build.
func ridgelineHome(build string) string { return path.Dir(path.Dir(build)) }

func isRidgelineBuild(root, dir string) bool {
	if !isFolder(root, dir) {
		return false
	}
	return path.Base(path.Dir(dir)) == "builds" && path.Base(ridgelineHome(dir)) == ".ridgeline" ||
		isFolder(root, path.Join(dir, "phases")) && len(existing(root, path.Join(dir, "spec.md"), path.Join(dir, "state.json"))) > 0
}

// readRidgeline reads a Ridgeline build.
func readRidgeline(root, build string) (*Plan, error) {
	p := &Plan{Format: Ridgeline, Path: build, Name: path.Base(build)}
	for _, file := range phaseFiles(root, build) {
		story, err := readPhase(root, file)
		if err != nil {
			return nil, err
		}
		if len(story.DependsOn) == 0 && len(p.Stories) > 0 {
			story.DependsOn = []string{p.Stories[len(p.Stories)-1].ID}
		}
		p.Stories, p.Files = append(p.Stories, story), append(p.Files, file)
	}
	if len(p.Stories) == 0 {
		return nil, fault.Usage("%s is not a plan yet: it has no phases/NN-name.md", build).
			WithFix("Run `ridgeline plan %s`, or write the phases.", p.Name)
	}
	if err := p.complete(root); err != nil {
		return nil, err
	}
	if err := p.readBuildDocuments(); err != nil {
		return nil, err
	}
	p.readBuildRecords()
	return p, p.readBuildState()
}

// phaseNumber reads the NN of NN[a-z]-slug.
func phaseNumber(name string) (int, bool) {
	prefix, _, found := strings.Cut(name, "-")
	number, err := strconv.Atoi(strings.TrimRight(strings.ToLower(prefix), "abcdefghijklmnopqrstuvwxyz"))
	return number, found && err == nil
}

func phaseFiles(root, build string) []string {
	files := slices.DeleteFunc(entries(root, path.Join(build, "phases")), func(file string) bool {
		name := strings.ToLower(path.Base(file))
		_, numbered := phaseNumber(name)
		return !numbered || !isMarkdown(name) || strings.Contains(name, ".feedback") || strings.Contains(name, ".builder-progress.")
	})
	slices.SortStableFunc(files, func(a, b string) int {
		m, _ := phaseNumber(path.Base(a))
		n, _ := phaseNumber(path.Base(b))
		return cmp.Compare(m, n)
	})
	return files
}

func readPhase(root, file string) (*Story, error) {
	src, doc, err := readMarkdown(root, file)
	if err != nil {
		return nil, err
	}
	if len(doc.Blocks) == 0 {
		return nil, src.errorAt(1, "this phase is empty").WithFix("Give it a title, a goal and acceptance criteria, or remove it.")
	}
	story := &Story{
		ID:        strings.TrimSuffix(path.Base(file), path.Ext(file)),
		Title:     doc.Title(),
		Text:      doc.Unticked(doc.SectionUntil(0, func(markdown.Block) bool { return false })),
		DependsOn: frontMatterList(doc.FrontMatter, "depends on"),
		Source:    file,
		Line:      1,
	}
	if criteria, found := doc.Find("acceptance criteria"); found {
		story.Criteria = criteriaIn(criteria.Body)
	}
	return story, nil
}

// frontMatterList reads a YAML list of plain words, in either of its styles.
func frontMatterList(lines []string, key string) []string {
	var words []string
	inList := false
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		if name, value, isKey := strings.Cut(line, ":"); isKey {
			inList, line = strings.ReplaceAll(markdown.Label(name), " ", "") == strings.ReplaceAll(key, " ", ""), value
		}
		if inList {
			words = append(words, strings.FieldsFunc(line, func(r rune) bool { return isGap(r) || strings.ContainsRune(`[],"'`, r) })...)
		}
	}
	return slices.DeleteFunc(words, saysNone)
}

// readBuildDocuments takes the verification from the constraints.
func (p *Plan) readBuildDocuments() error {
	docs := documentsOf(p.root, p.Path)
	p.Context = slices.DeleteFunc([]string{docs.spec, docs.constraints, docs.taste}, func(doc string) bool { return doc == "" })
	p.Files = append(p.Files, p.Context...)
	for _, required := range [][2]string{{"spec.md", docs.spec}, {"constraints.md", docs.constraints}} {
		if required[1] == "" {
			p.missing(required[0])
		}
	}
	if docs.constraints == "" {
		return nil
	}
	_, constraints, err := readMarkdown(p.root, docs.constraints)
	if err != nil {
		return err
	}
	if section, found := constraints.Find("check command"); found {
		p.Verify = commandsIn(section.Body)
	}
	for _, s := range p.Stories {
		s.Verify = p.Verify
	}
	return nil
}

func (p *Plan) missing(name string) {
	p.findings = append(p.findings, Finding{
		Check: checkPlan, Severity: Blocker, Title: "The build has no " + name, Location: path.Join(p.Path, name),
		Evidence: []string{path.Join(p.Path, name) + ": " + fs.ErrNotExist.Error()},
		Fix:      "Restore " + name + ", or have Ridgeline write it.",
	})
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }
