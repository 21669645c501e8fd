package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/checklist"
	"github.com/sluice/sluice/internal/fault"
)

// shard is one part of the full tier. Work is dealt out in turn, in an order
// that depends only on the content, so every runner deals the same way.
type shard struct{ number, of int }

func parseShard(text string) (shard, error) {
	if text == "" {
		return shard{1, 1}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	number, _ := strconv.Atoi(first)
	of, err := strconv.Atoi(second)
	if err != nil || number < 1 || number > of {
		return shard{}, fault.Usage("%q is not a shard", text).WithFix("Write -shard=I/N, with I from 1 to N, as in -shard=2/4.")
	}
	return shard{number, of}, nil
}

func (s shard) has(turn int) bool { return turn%s.of == s.number-1 }

// splits reports whether the job's packages are dealt out, and not the job. One
// that writes files stays whole, since no shard would have all of them.
func (j *job) splits() bool { return j.byPackage() && j.Writes == nil }

// shard returns the share of its packages that the job tests.
func (j *job) shard() shard {
	if !j.splits() {
		return shard{1, 1}
	}
	s, _ := parseShard(j.p.Shard) // Full has refused a bad one
	return s
}

// assign marks the jobs of other shards. Checks that are tied by needs go
// together. Every shard tests some Go packages, and so has what gotest needs.
func (s shard) assign(jobs []*job) {
	group := map[*job]int{}
	everywhere := map[*job]bool{}
	for i, j := range jobs {
		group[j] = i
		if j.splits() {
			for _, tied := range append([]*job{j}, j.needs...) {
				everywhere[tied] = true
			}
		}
	}
	for _, j := range jobs {
		for _, need := range j.needs {
			if from, to := group[j], group[need]; !everywhere[need] {
				for member := range group {
					if group[member] == from {
						group[member] = to
					}
				}
			}
		}
	}
	var turns []int
	for _, j := range jobs {
		if everywhere[j] {
			continue
		}
		if !slices.Contains(turns, group[j]) {
			turns = append(turns, group[j])
		}
		if !s.has(slices.Index(turns, group[j])) {
			j.Needs, j.skip = nil, &checklist.Result{State: checklist.Skipped, Kind: KindOtherShard, Detail: "another shard runs it"}
		}
	}
}
