package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
)

// An identity is PLACE-GENERATION. The place stands for the file and the branch
// that it names. The generation tells apart the plans that follow one another
// there. No digest of the content alone could survive every edit and yet change
// with the next plan, so the repository remembers what each generation last
// looked like, and a plan that mostly looks like one of them is that one.

const (
	lineageVersion = 1
	maxGenerations = 16
	digestLength   = 10
)

// lineage lists the plans that have stood at one place, the latest first.
type lineage struct {
	Version     int          `json:"version"`
	Generations []generation `json:"generations"`
}

type generation struct {
	Name   string `json:"name"`
	Prints string `json:"prints"` // each story's, with spaces between
}

// digest ignores how text is spaced and wrapped.
func digest(parts ...string) string {
	words := make([]byte, 0, 1024)
	for _, part := range parts {
		for word := range strings.FieldsSeq(part) {
			words = append(append(words, word...), ' ')
		}
		words = append(words, 0)
	}
	sum := sha256.Sum256(words)
	return hex.EncodeToString(sum[:digestLength/2])
}

// Digest changes when the story is edited. It is what a sprint's record keeps,
// so that preflight too can tell that an escalated story gets a fresh count.
func (s *Story) Digest() string { return digest(append([]string{s.Text}, s.Verify...)...) }

// fingerprint returns TITLE.BODY: two digests, so that a story is still known
// after an edit to either. Both cover the id.
func (s *Story) fingerprint() string {
	body := s.Text
	if len(s.Criteria) > 0 { // without any, the title is all that tells it from another
		body = strings.Join(s.Criteria, "\n") + strings.Replace(body, s.Title, "", 1)
	}
	id := strings.ToLower(s.ID)
	return digest(id, s.Title) + "." + digest(id, body)
}

func (p *Plan) place() string {
	// A sprint has no marks to fall back on, so its record must outlast a rename.
	if number, numbered := sprintNumber(path.Base(p.Path)); numbered && p.isSprint() {
		return digest(string(SprintMarkdown), strconv.Itoa(number))
	}
	return digest(string(p.Format), p.Path, p.Branch)
}

func (p *Plan) identify(repo *git.Repo) {
	prints := make([]string, len(p.Stories))
	for i, s := range p.Stories {
		prints[i] = s.fingerprint()
	}
	now := generation{Prints: strings.Join(prints, " ")}
	now.Name = digest(now.Prints)

	file := repo.StoreDir("plans", p.place()+".json")
	var known lineage
	if !readStored(file, &known) || known.Version != lineageVersion {
		known = lineage{Version: lineageVersion}
	}
	known.Generations = slices.DeleteFunc(known.Generations, func(g generation) bool { return !isHex(g.Name) })
	at := slices.IndexFunc(known.Generations, func(g generation) bool { return g.Prints == now.Prints })
	if at < 0 {
		at = slices.IndexFunc(known.Generations, func(g generation) bool { return resembles(strings.Fields(g.Prints), prints) })
	}
	if at >= 0 {
		now.Name = known.Generations[at].Name
	}
	p.Identity = p.place() + "-" + now.Name
	if at != 0 || known.Generations[0] != now {
		others := slices.DeleteFunc(known.Generations, func(g generation) bool { return g.Name == now.Name })
		known.Generations = append([]generation{now}, others[:min(len(others), maxGenerations-1)]...)
		writeStored(file, known)
	}
}

// resembles reports whether, of the smaller of two plans, half of the stories
// are unchanged, or more than half keep their title.
func resembles(before, now []string) bool {
	known := make(map[string]bool, 2*len(before))
	for _, whole := range before {
		title, _, _ := strings.Cut(whole, ".")
		known[whole], known[title] = true, true
	}
	unchanged, titles := 0, 0
	for _, whole := range now {
		title, _, _ := strings.Cut(whole, ".")
		if known[whole] {
			unchanged++
		}
		if known[title] {
			titles++
		}
	}
	smaller := min(len(before), len(now))
	return smaller > 0 && (2*unchanged >= smaller || 2*titles > smaller)
}

func isHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdef") == "" }

// readStored reports whether a file of the store could be read into v.
func readStored[T any](file string, v *T) bool {
	data, err := os.ReadFile(file)
	return err == nil && json.Unmarshal(data, v) == nil
}

// writeStored does its best: a plan can be read where the store cannot be written.
func writeStored[T any](file string, v T) {
	if data, err := json.Marshal(v); err == nil {
		_ = atomicfile.Write(file, data)
	}
}
