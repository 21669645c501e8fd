package edits

import (
	"go/format"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEditChangesOneFunctionAndStaysFormatted(t *testing.T) {
	const first, second = "package p\n\nfunc A() int { return 1 }\n\n", `func B(n int) (s string) {
	if n > 0 && true {
		s = "b"
	}
	return s
}
`
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "p.go"), []byte(first+second), 0o666); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	kinds := map[string]bool{}
	for i := range 100 {
		mutate := mutation(faulty)
		if i == 0 {
			mutate = harmless(random)
		}
		e, ok := site{"p.go", 1}.apply(root, mutate, random)
		rest, kept := strings.CutPrefix(string(e.text), first)
		if formatted, _ := format.Source(e.text); !ok || !kept || rest == second || string(formatted) != string(e.text) {
			t.Fatalf("%s gave\n%s", e.what, e.text)
		}
		_, kind, _ := strings.Cut(e.what, " B: ")
		kinds[kind] = true
	}
	if len(kinds) != 8 {
		t.Errorf("kinds of edit: %v", kinds)
	}
}
