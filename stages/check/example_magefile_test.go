package check_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/stages/check"
)

// project is the repository of this example. A magefile would leave Dir empty.
var project string

// Gate is a target of the magefile's own: `mage gate` runs the light tier, then
// the full one, and reports as Sluice's targets do.
func Gate(ctx context.Context) error {
	return checklist.Present(ctx, checklist.Output{}, func(ctx context.Context) (*check.Result, error) {
		options := check.Options{Dir: project}
		if light, err := check.Light(ctx, options); err != nil || !light.Verdict.OK() {
			return light, err
		}
		return check.Full(ctx, options)
	})
}

// Ship refuses to go on unless the full tier has passed on exactly this content.
func Ship(ctx context.Context) error {
	status, err := check.Status(ctx, check.Options{Dir: project})
	if err != nil {
		return err
	}
	if !status.Reuse {
		return fmt.Errorf("the receipt is %s: run mage gate", status.Reason)
	}
	fmt.Println("shipping")
	return nil
}

// Every stage is a plain function, so a magefile can do without mage:import and
// call the stages under target names of its own.
func Example_ownTargets() {
	ctx := context.Background()
	project = newProject(ctx, "[[check]]\nid = 'test'\nrun = 'true'\n")
	defer os.RemoveAll(project)

	for _, target := range []func(context.Context) error{Ship, Gate, Ship} {
		if err := target(ctx); err != nil {
			fmt.Println("Error:", err)
		}
	}
	// Output:
	// Error: the receipt is missing: run mage gate
	// PASS 1 check passed
	// shipping
}

func newProject(ctx context.Context, pipeline string) string {
	dir, err := os.MkdirTemp("", "example-")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "pipeline.toml"), []byte(pipeline), 0o666)
	}
	if err == nil {
		create := exec.CommandContext(ctx, "git", "init", "-q", dir)
		create.Env = []string{} // a git hook's variables would point it at another repository
		err = create.Run()
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir
}
