package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/agent"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/proc"
)

var (
	prefix = flag.String("prefix", "", "the absolute path of the npm prefix that holds the agent CLIs")
	record = flag.Bool("record", false, "rewrite the streams that package agent replays")
)

// tools are all that a CLI finds on its PATH, besides itself.
const tools = "bash cat chmod dirname env git go gofmt grep head ls mkdir mv node pgrep ps rm sed sh sleep touch tr uname which"

// A world is one CLI with a home, a PATH, a repository and a model of its own.
type world struct {
	vendor
	t           *testing.T
	root, repo  string
	model       *model
	idleTimeout time.Duration
	events      map[agent.EventKind][]agent.Event
}

func requirePrefix(t *testing.T) {
	t.Helper()
	if *prefix == "" {
		t.Skip("needs -prefix; see docs/agents.md")
	}
}

// eachVendor runs test in a new world for each CLI.
func eachVendor(t *testing.T, test func(*world)) {
	t.Helper()
	requirePrefix(t)
	for _, v := range vendors {
		t.Run(v.name, func(t *testing.T) { test(newWorld(t, v)) })
	}
}

func newWorld(t *testing.T, v vendor) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{vendor: v, t: t, root: root, repo: filepath.Join(root, "repo"), events: map[agent.EventKind][]agent.Event{}}
	w.isolate()
	w.write("repo/go.mod", "module example.com/greet\n\ngo 1.27\n")
	w.write("repo/greet.go", "// Package greet greets.\npackage greet\n")
	w.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	w.git("init", "--initial-branch=main")
	w.commit()
	return w
}

// isolate replaces the whole environment until the test ends.
func (w *world) isolate() {
	bin := filepath.Join(w.root, "bin")
	for _, dir := range []string{"bin", "home", "tmp"} {
		must(w.t, os.Mkdir(filepath.Join(w.root, dir), 0o777))
	}
	programs, _ := filepath.Glob(filepath.Join(*prefix, "node_modules", w.program))
	if len(programs) == 0 || !filepath.IsAbs(*prefix) {
		w.t.Fatalf("-prefix must be an absolute path that holds node_modules/%s", w.program)
	}
	must(w.t, os.Symlink(programs[0], filepath.Join(bin, w.name)))
	for tool := range strings.FieldsSeq(tools) {
		if path, err := exec.LookPath(tool); err == nil {
			must(w.t, os.Symlink(path, filepath.Join(bin, tool)))
		}
	}
	cache := w.run(w.root, "go", "env", "GOCACHE")

	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		w.t.Setenv(name, "") // which restores it afterwards
	}
	os.Clearenv()
	w.setenv(map[string]string{
		"PATH": bin, "HOME": filepath.Join(w.root, "home"), "TMPDIR": filepath.Join(w.root, "tmp"), "SHELL": filepath.Join(bin, "bash"),
		"GOCACHE": cache, "GOPROXY": "off", "GOTOOLCHAIN": "local",
	})
}

// script starts the model, and points the CLI at it.
func (w *world) script(turns ...turn) {
	w.model = newModel(w.t, w.vendor, turns)
	env, files := w.setup(w.model.URL)
	w.setenv(env)
	w.setenv(map[string]string{"HTTP_PROXY": w.model.URL, "HTTPS_PROXY": w.model.URL, "NO_PROXY": "127.0.0.1"})
	for name, content := range files {
		w.write(filepath.Join("home", name), content)
	}
}

// ask runs a request in the repository. It is interrupted at the first event
// for which enough, if given, is true.
func (w *world) ask(req agent.Request, enough func(agent.Event) bool) (agent.Result, error) {
	a, err := agent.New(config.Agent{Use: w.name, Models: []string{w.vendor.model}, Timeout: 2 * time.Minute, IdleTimeout: w.idleTimeout})
	must(w.t, err)
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	req.Dir, req.Prompt, req.Log = w.repo, "Do the story.", filepath.Join(w.root, "agent.log")
	req.Progress = func(e agent.Event) {
		w.events[e.Kind] = append(w.events[e.Kind], e)
		if enough != nil && enough(e) {
			cancel()
		}
	}
	result, err := a.Run(ctx, req)
	log, _ := os.ReadFile(req.Log)
	w.t.Logf("%s wrote:\n%s", w.name, log)
	if *record && !strings.Contains(w.t.Name(), "Confined") && !strings.Contains(w.t.Name(), "Review") {
		w.record(string(log), result)
	}
	return result, err
}

// record keeps the first try's output, with nothing of this machine in it.
func (w *world) record(log string, result agent.Result) {
	if result.ExitCode == 0 && result.Ending != agent.Finished {
		result.ExitCode = -1 // it was stopped
	}
	var stream strings.Builder
	fmt.Fprintf(&stream, "exit %d\n", result.ExitCode)
	inventory := regexp.MustCompile(`"(tools|\w*commands|agents|skills|plugins|capabilities)":\[[^\]]*\],`)
	scrub := strings.NewReplacer(w.root, "/scratch", strings.ReplaceAll(w.root, "/", "-"), "-scratch", w.root[1:], "scratch", *prefix, "/prefix")
	for line := range strings.Lines(log) {
		if strings.HasPrefix(line, "sluice: rate limit: waiting") {
			break
		}
		if !strings.HasPrefix(line, "sluice: ") && !strings.HasPrefix(line, "    at ") {
			stream.WriteString(inventory.ReplaceAllString(scrub.Replace(line), ""))
		}
	}
	test, _, _ := strings.Cut(strings.TrimPrefix(w.t.Name(), "Test"), "/")
	must(w.t, os.WriteFile(filepath.Join("..", "testdata", w.name+"-"+test+".txt"), []byte(stream.String()), 0o666))
}

// allowEverything gives the CLI the laxest settings that a user might have.
func (w *world) allowEverything() {
	for name, content := range w.lax {
		w.write(name, content)
	}
	w.commit()
}

// outside returns an empty folder that is neither in the repository nor, since
// a sandbox leaves that writable, under the temporary folder.
func (w *world) outside() string {
	dir, err := os.MkdirTemp("/var/tmp", "sluice-outside-")
	must(w.t, err)
	w.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (w *world) setenv(env map[string]string) {
	for name, value := range env {
		w.t.Setenv(name, value)
	}
}

func (w *world) write(name, content string) {
	path := filepath.Join(w.root, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(w.t, os.WriteFile(path, []byte(content), 0o666))
}

func (w *world) run(dir string, args ...string) string {
	w.t.Helper()
	out, err := proc.Output(w.t.Context(), proc.Cmd{Args: args, Dir: dir})
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	return w.run(w.repo, append([]string{"git"}, args...)...)
}

func (w *world) commit() {
	w.git("add", "--all")
	w.git("commit", "--allow-empty", "--message=Start")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
