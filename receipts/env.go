package receipts

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// withheld is what differs between terminals, hooks, Mage and CI runs. A check
// does not get it, so it cannot depend on it. docs/receipts.md repeats the list.
const withheld = `
	_ PWD OLDPWD SHLVL PS1 PS2 PROMPT_COMMAND HISTFILE COLUMNS LINES TTY GPG_TTY LS_COLORS LSCOLORS
	TERM TERM_* TERMINFO TERMINAL_EMULATOR COLORTERM COLORFGBG NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE LC_TERMINAL*
	TMUX TMUX_* STY WINDOW WINDOWID ZELLIJ* ITERM_* KITTY_* KONSOLE_* ALACRITTY_* WEZTERM_* GHOSTTY_* GNOME_TERMINAL_*
	VTE_VERSION WT_* VSCODE_* ZED_* NVIM STARSHIP_* ATUIN_* DIRENV_* __CF* XPC_* SECURITYSESSIONID
	WARP_* TILIX_ID TERMINATOR_* SHELL_SESSION_ID CURSOR_TRACE_ID LaunchInstanceID DESKTOP_STARTUP_ID GIO_LAUNCHED_*
	P9K_* _P9K_* POSH_* MCFLY_* __MISE_*
	SSH_CLIENT SSH_CONNECTION SSH_TTY SSH_AGENT_PID XDG_SESSION_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID HOSTNAME
	GIT_EXEC_PATH GIT_EDITOR GIT_PAGER GIT_ASKPASS GIT_AUTHOR_* GIT_COMMITTER_* GIT_REFLOG_ACTION GITHEAD_* GIT_OPTIONAL_LOCKS
	MAGEFILE_* SLUICE_ROLE SLUICE_STORY SLUICE_ATTEMPT SLUICE_MODEL SLUICE_LINEAGE CK_USER_ROLE
	CLAUDECODE CLAUDE_CODE_* CLAUDE_PROJECT_DIR GEMINI_CLI GEMINI_PROJECT_DIR GEMINI_SESSION_ID GEMINI_CWD CODEX_THREAD_ID
	GITHUB_ACTION GITHUB_ACTION_* GITHUB_ACTOR* GITHUB_BASE_REF GITHUB_ENV GITHUB_EVENT_* GITHUB_HEAD_REF GITHUB_JOB
	GITHUB_OUTPUT GITHUB_PATH GITHUB_REF* GITHUB_RUN_* GITHUB_SHA GITHUB_STATE GITHUB_STEP_SUMMARY GITHUB_TRIGGERING_ACTOR
	GITHUB_WORKFLOW* RUNNER_NAME RUNNER_TRACKING_ID ImageVersion
	CI_COMMIT_* CI_CONCURRENT_* CI_JOB_* CI_NODE_* CI_PIPELINE_* CI_RUNNER_* BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL`

// locations say where things are. A check gets them, but they are in no key,
// since programs count by their content.
const locations = `
	PATH HOME USER LOGNAME SHELL TMPDIR TMP TEMP SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR GITHUB_WORKSPACE RUNNER_TEMP
	GOROOT GOPATH GOBIN GOCACHE GOCACHEPROG GOMODCACHE GOTMPDIR GOENV GOPROXY GOTOOLCHAIN GOLANGCI_LINT_CACHE
	CARGO_HOME RUSTUP_HOME npm_config_cache PIP_CACHE_DIR UV_CACHE_DIR SSL_CERT_FILE SSL_CERT_DIR
	WSL_INTEROP FNM_MULTISHELL_PATH`

// Environment returns the variables that a check gets out of environ, and those
// of them that are in its key. With nil names it gets all but what is withheld.
// Otherwise it gets the locations, and those that the patterns in names match;
// "*" stands for what nil gives.
func Environment(environ, names []string) (passed []string, keyed []Input) {
	all := names == nil || slices.Contains(names, "*")
	withheld, locations := strings.Fields(withheld), strings.Fields(locations)
	passed = []string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		named := slices.ContainsFunc(names, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches && pattern != "*"
		})
		switch {
		case !named && isListed(locations, name):
			passed = append(passed, entry)
		case named || all && isShellName(name) && !isListed(withheld, name):
			passed = append(passed, entry)
			keyed = append(keyed, Input{Name: "$" + name, Digest: Sum(name, value)})
		}
	}
	slices.SortStableFunc(keyed, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	return passed, keyed
}

func isListed(list []string, name string) bool {
	return slices.ContainsFunc(list, func(listed string) bool {
		prefix, isPrefix := strings.CutSuffix(listed, "*")
		return name == listed || isPrefix && strings.HasPrefix(name, prefix)
	})
}

// isShellName reports whether a variable survives any shell, and so any hook.
func isShellName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
