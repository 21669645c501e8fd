package proc

import (
	"os"
	"slices"
	"strings"
)

// LineageVar is the variable by which a child's descendants are found.
const LineageVar = "SLUICE_LINEAGE"

// Environ returns the environment, less what ties git to one repository. A
// hook sets those, and a test that then ran `git init` would wreck the user's.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return tiesGitToRepository(name)
	})
}

// tiesGitToRepository follows `git rev-parse --local-env-vars`, except that it
// keeps GIT_CONFIG_COUNT: users set that themselves, for safe.directory.
func tiesGitToRepository(name string) bool {
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
		"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
		"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE":
		return true
	}
	return false
}
