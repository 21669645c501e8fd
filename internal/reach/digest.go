package reach

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"go/scanner"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// digest stands for some content. The empty digest is that of nothing at all.
type digest string

func short(sum []byte) digest { return digest(hex.EncodeToString(sum[:10])) }

func digestOf(text []byte) digest {
	sum := sha256.Sum256(text)
	return short(sum[:])
}

// hasher digests a series of strings.
type hasher struct{ text []byte }

func (h *hasher) add(parts ...string) {
	for _, part := range parts {
		h.text = append(binary.AppendUvarint(h.text, uint64(len(part))), part...)
	}
}

func (h *hasher) addMap(m map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		h.add(key, m[key])
	}
}

// addTokens adds Go source, less its spacing and the comments that keep rejects.
func (h *hasher) addTokens(text []byte, keep func(comment string) bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, scanner.ScanComments)
	for {
		switch _, kind, literal := s.Scan(); {
		case kind == token.EOF:
			return
		case kind == token.SEMICOLON:
			h.text = append(h.text, byte(kind))
		case kind != token.COMMENT || keep(literal):
			h.text = append(h.text, byte(kind))
			h.add(literal)
		}
	}
}

func (h *hasher) sum() digest { return digestOf(h.text) }

// isDirective reports whether the toolchain acts on a comment.
func isDirective(comment string) bool {
	for _, prefix := range []string{"//go:", "//line ", "/*line ", "//export ", "// +build"} {
		if strings.HasPrefix(comment, prefix) {
			return !strings.HasPrefix(comment, "//go:generate")
		}
	}
	return false
}

// onDisk is [pathDigest] as it was when first asked.
func (e *Edit) onDisk(file string) digest {
	return e.disk.get(file, func() digest { return pathDigest(file) })
}

// pathDigest covers a file's bytes and execute bit, or the names in a folder, and
// where a link points. For an ordinary file it is [digestOf] its bytes.
func pathDigest(file string) digest {
	target, _ := os.Readlink(file)
	info, err := os.Stat(file)
	if err != nil && target != "" {
		return digestOf([]byte(target))
	} else if err != nil {
		return ""
	}
	sum := sha256.New()
	_, _ = io.WriteString(sum, target)
	if mode := info.Mode() & (os.ModeType | 0o100); mode != 0 {
		_, _ = io.WriteString(sum, mode.String())
	}
	switch {
	case info.IsDir():
		entries, _ := os.ReadDir(file)
		for _, entry := range entries {
			if name := entry.Name(); name != ".sluice" && name != "mage_output_file.go" {
				_, _ = io.WriteString(sum, name+"/")
			}
			if entry.Type() == os.ModeSymlink {
				target, _ := os.Readlink(filepath.Join(file, entry.Name()))
				_, _ = io.WriteString(sum, target+"\x00")
			}
		}
	case info.Mode().IsRegular():
		content, err := os.Open(file)
		if err != nil {
			return ""
		}
		defer content.Close()
		_, _ = io.Copy(sum, content)
	}
	return short(sum.Sum(nil))
}

// filesDigest covers the paths and the content of files.
func (e *Edit) filesDigest(files []string) digest {
	var h hasher
	for _, file := range slices.Sorted(slices.Values(files)) {
		h.add(e.rel(file), string(e.onDisk(file)))
	}
	return h.sum()
}
