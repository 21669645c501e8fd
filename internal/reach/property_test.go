package reach

import (
	"bytes"
	"go/scanner"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// ownFiles is a corpus of real Go.
func ownFiles(t *testing.T) (files []*goFile) {
	t.Helper()
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, parseFile(path, text, nil))
	}
	return files
}

// identifiers returns the offset after each identifier.
func identifiers(text []byte) (ends []int) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, 0)
	for pos, kind, name := s.Scan(); kind != token.EOF; pos, kind, name = s.Scan() {
		if kind == token.IDENT {
			ends = append(ends, file.Offset(pos)+len(name))
		}
	}
	return ends
}

func TestAnyRenamingCountsAndNoCommentDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range ownFiles(t) {
		ends := identifiers(file.text)
		for range 8 {
			at := ends[random.IntN(len(ends))]
			for insert, counts := range map[string]bool{"X": true, "/* note */": false} {
				edited := parseFile(file.path, slices.Concat(file.text[:at], []byte(insert), file.text[at:]), nil)
				if (edited.sum != file.sum) != counts {
					t.Errorf("%s: %q at offset %d: counts = %v", file.path, insert, at, !counts)
				}
			}
		}
	}
}

func TestProbesKeepEachLineInPlace(t *testing.T) {
	files := ownFiles(t)
	g := &group{id: "P", files: func() []*goFile { return files }}
	lineOf := func(file *goFile, f *function) int { return 1 + bytes.Count(file.text[:f.body], []byte("\n")) }
	texts := g.probed(func(f *function) bool { return f.isTest })
	for _, file := range files {
		probed := parseFile(file.path, texts[file.path], nil)
		if probed == nil {
			t.Fatalf("%s no longer parses", file.path)
		}
		for i, f := range file.functions {
			if got, want := lineOf(probed, probed.functions[i]), lineOf(file, f); got != want {
				t.Errorf("%s moved from line %d to %d", f.name, want, got)
			}
		}
	}
}

func TestABoundMatchesWhatSortsFromIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	letters := []rune(`ab#0_é世[(|\`)
	word := func() string {
		runes := make([]rune, random.IntN(4))
		for i := range runes {
			runes[i] = letters[random.IntN(len(letters))]
		}
		return string(runes)
	}
	for range 2000 {
		bound, name := word(), word()
		if got := regexp.MustCompile(atLeast(bound)).MatchString(name); got != (name >= bound) {
			t.Fatalf("%q is at least %q: %v", name, bound, got)
		}
	}
}

func TestARecordStaysBounded(t *testing.T) {
	r := &record{}
	for i := range 10 {
		r.add(&pass{Tests: []string{"TestA", "TestGone"}}, []fact{{subject{Kind: kindData}, digestOf([]byte{byte(i)})}})
	}
	if r = r.compacted([]string{"TestA"}); len(r.Passes) != passesKept || len(r.Facts) != passesKept {
		t.Errorf("kept %d passes and %d facts, want %d of each", len(r.Passes), len(r.Facts), passesKept)
	}
}
