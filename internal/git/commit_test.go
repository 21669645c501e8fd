package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice/sluice/internal/atomicfile"
	"github.com/sluice/sluice/internal/git"
)

func TestRefWordsAreDistinctAndSafe(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{"", ".", "..", "../x", "a/b", "a_b", "a b", "a..b", "a.", ".a", "a.lock", "@{1}", "é", "è", "a\nb", string(make([]byte, 999))} {
		word := git.RefWord(text)
		if other, taken := seen[word]; taken || filepath.Base(word) != word || len(word) > 100 {
			t.Errorf("%q becomes %q (as does %q)", text, word, other)
		}
		seen[word] = text
		if _, err := (&git.Repo{}).Run(t.Context(), "check-ref-format", "refs/sluice/"+word); err != nil {
			t.Errorf("%q becomes %q, which is no ref", text, word)
		}
	}
	if word := git.RefWord("STORY-1.2"); word != "STORY-1.2" {
		t.Errorf("a plain id becomes %q", word)
	}
}

func TestHooksDirIsEmptyOnlyWithoutHooks(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	for _, c := range []struct {
		file, setting string
		hasHooks      bool
	}{
		{"pre-commit.sample", "user.name", false},
		{"pre-commit", "user.name", true},
		{"pre-commit.sample", "extensions.worktreeConfig", true},
		{"pre-commit.sample", "hook.lint.command", true},
		{"pre-commit.sample", "includeIf.gitdir:**/worktrees/**.path", true},
	} {
		repo := &git.Repo{Root: t.TempDir()}
		for _, args := range [][]string{{"init", "--template="}, {"config", "core.hooksPath", "own"}, {"config", c.setting, "true"}} {
			if _, err := repo.Run(t.Context(), args...); err != nil {
				t.Fatal(err)
			}
		}
		if err := atomicfile.Write(filepath.Join(repo.Root, "own", c.file), nil); err != nil {
			t.Fatal(err)
		}
		if dir, err := repo.HooksDir(t.Context()); err != nil || (dir != "") != c.hasHooks {
			t.Errorf("with %s and %s: got %q, %v", c.file, c.setting, dir, err)
		}
	}
}
