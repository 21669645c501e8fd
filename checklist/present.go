package checklist

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/fault"
	"github.com/sluice/sluice/internal/proc"
)

// Output says how and where a report is shown.
type Output struct {
	JSON    bool // one JSON document in place of text
	Verbose bool // show passes too
	Soft    bool // exit 0 on a failed verdict; an error is still an error

	Stdout io.Writer // the report; nil for os.Stdout
	Stderr io.Writer // progress and, in text, errors; nil for os.Stderr
}

// Present runs target and prints its report. The target's context shows
// progress, and ends on a signal or on the death of the parent process; a run
// that ends so is errored, whatever the target returned. An error from the
// target is printed as a report too, along with any document returned with it.
//
// The result is nil for exit code 0. Otherwise it is a word or two, since all
// has been said, with the method ExitStatus() int from which Mage takes the
// exit code: 3 for a failed verdict, 1 for an errored one, or the code that
// the target's error has by the same method.
func Present[D Document](ctx context.Context, out Output, target func(context.Context) (D, error)) error {
	began := time.Now()
	if out.Stdout == nil {
		out.Stdout = os.Stdout
	}
	if out.Stderr == nil {
		out.Stderr = os.Stderr
	}
	ctx, release := proc.Interruptible(ctx)
	defer release()
	s := scopeOf(ctx)
	s.args, s.verbose, s.console = os.Args[1:], out.Verbose, newConsole(out.Stderr)

	doc, err := call(s.into(ctx), target)
	s.console.close()
	if ctx.Err() != nil {
		err = interrupted(ctx, err)
	}
	if doc == nil {
		doc = &Report{}
		err = cmp.Or(err, errors.New("the target returned no report"))
	}
	r := doc.Base()
	r.settle(s.justRun(), err)
	r.DurationMS = time.Since(began).Milliseconds()
	if out.Soft && r.Verdict == Failed {
		r.ExitCode = fault.ExitPassed
	}

	if printErr := out.print(doc, err); printErr != nil {
		printErr = fmt.Errorf("cannot print the report: %w", printErr)
		fmt.Fprintln(out.Stderr, "ERROR", printErr)
		return &fault.Error{Cause: printErr, Code: fault.ExitBroke}
	}
	if r.ExitCode == fault.ExitPassed {
		return nil
	}
	return &fault.Error{Cause: errors.New(string(r.Verdict)), Code: r.ExitCode}
}

// call runs target, with a panic as an error and a nil pointer as no document.
func call[D Document](ctx context.Context, target func(context.Context) (D, error)) (_ Document, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	doc, err := target(ctx)
	if v := reflect.ValueOf(doc); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, err
	}
	return doc, err
}

// interrupted keeps what the target knew about the way on, such as how to resume.
func interrupted(ctx context.Context, err error) error {
	message := "interrupted"
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		message += ": out of time"
	}
	return &fault.Error{Cause: errors.New(message), Fix: fault.Fix(err), Code: fault.ExitBroke}
}

// settle makes r whole and consistent, whatever the target did to its fields.
func (r *Report) settle(justRun []string, err error) {
	vetted := slices.Clone(r.Rows)
	for i := range vetted {
		vetted[i].Result = vetted[i].vetted(justRun)
	}
	if !slices.Equal(vetted, r.Rows) {
		r.Rows, r.Counts = vetted, count(vetted)
		r.SetVerdict(Errored, r.summarize(Errored))
	}
	switch {
	case err != nil:
		row := errorRow(err)
		r.Rows = append(r.Rows, row)
		headline, _, _ := strings.Cut(row.Detail, "\n")
		r.SetVerdict(Errored, headline)
		var coded interface{ ExitStatus() int }
		if errors.As(err, &coded) && coded.ExitStatus() > 0 {
			r.ExitCode = coded.ExitStatus()
		}
	case !r.Verdict.isVerdict():
		r.SetVerdict(Errored, "the target gave no verdict")
	case !r.Verdict.OK():
		r.ExitCode = exitCode(r.Verdict)
	}
	r.AX, r.Counts = Schema, count(r.Rows)
	if r.Rows == nil {
		r.Rows = []Row{}
	}
	if r.Next == nil {
		r.Next = []string{}
	}
}

func errorRow(err error) Row {
	result := Result{State: Errored, Detail: err.Error(), Fix: Fix{ByHand: fault.Fix(err)}}
	if fault.Code(err) == fault.ExitUsage {
		result.Kind = "usage"
	}
	return Row{ID: "error", Label: "the target runs to its end", Result: result}
}

// print writes doc in one piece. err is the error that its last row holds.
func (out Output) print(doc Document, err error) error {
	var buf bytes.Buffer
	w := out.Stdout
	switch {
	case out.JSON:
		var document strings.Builder
		encoder := json.NewEncoder(&document)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(doc); err != nil {
			return err
		}
		buf.WriteString(inertJSON(document.String()))
	case err != nil:
		w = out.Stderr
		newText(&buf, w, out.Verbose).stopped(doc)
	default:
		newText(&buf, w, out.Verbose).report(doc)
	}
	_, err = buf.WriteTo(w)
	return err
}
