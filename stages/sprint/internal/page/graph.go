package page

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/internal/ledger"
)

// Past these, a drawing tells less than each story's own list of dependencies.
const (
	maxNodes = 150
	maxEdges = 5000
)

// The drawing's measures, in pixels.
const (
	nodeWidth  = 200
	nodeHeight = 62
	columnGap  = 48
	rowGap     = 14
)

// A node is a story, or a place where the arrows from one cross a column.
type node struct {
	story  *ledger.Story // nil for a crossing
	column int
	y      int // of its middle
	from   []*node
	onward *node // its crossing in the next column
}

func (n *node) x() int { return n.column * (nodeWidth + columnGap) }

// A layout puts each story in the column after the last of its dependencies.
type layout struct {
	stories map[string]*ledger.Story
	nodes   map[string]*node
	columns [][]*node
	edges   int
}

func (p *page) graph() {
	planned := slices.DeleteFunc(slices.Clone(p.Record.Stories), func(s *ledger.Story) bool { return s.Fix || s.Dropped })
	p.add("<section><h2>Dependencies</h2>")
	defer p.add("</section>\n")
	l := &layout{stories: map[string]*ledger.Story{}, nodes: map[string]*node{}}
	if len(planned) <= maxNodes {
		for _, story := range planned {
			l.stories[story.ID] = story
		}
		for _, story := range planned {
			l.place(story.ID)
		}
	}
	switch {
	case len(planned) > maxNodes || l.edges > maxEdges:
		p.add(`<p class="note">The graph is too large to draw. Each story below lists what it depends on.</p>`)
	case l.edges == 0:
		p.add(`<p class="note">No story depends on another of this sprint.</p>`)
	default:
		p.draw(l)
	}
}

// place returns a story's node; nil for one of another sprint, or in a cycle.
func (l *layout) place(id string) *node {
	if n, seen := l.nodes[id]; seen || l.stories[id] == nil {
		return n
	}
	l.nodes[id] = nil
	n := &node{story: l.stories[id]}
	for _, need := range n.story.DependsOn {
		if before := l.place(need); before != nil {
			n.from, n.column = append(n.from, before), max(n.column, before.column+1)
		}
	}
	for i := range n.from {
		for n.from[i].column < n.column-1 {
			n.from[i] = l.crossing(n.from[i])
		}
	}
	l.nodes[id] = n
	l.insert(n)
	return n
}

// crossing keeps a long arrow from passing behind a story.
func (l *layout) crossing(n *node) *node {
	if n.onward == nil {
		n.onward = &node{column: n.column + 1, from: []*node{n}}
		l.insert(n.onward)
	}
	return n.onward
}

func (l *layout) insert(n *node) {
	if n.column == len(l.columns) {
		l.columns = append(l.columns, nil)
	}
	l.columns[n.column] = append(l.columns[n.column], n)
	l.edges += len(n.from)
}

// stack puts each node level with those that lead to it, or as near below as
// there is room, and returns the height of the whole.
func (l *layout) stack() (height int) {
	for _, column := range l.columns {
		for _, n := range column {
			for _, before := range n.from {
				n.y += before.y
			}
			n.y /= max(len(n.from), 1)
		}
		slices.SortStableFunc(column, func(a, b *node) int { return cmp.Compare(a.y, b.y) })
		free := 0
		for _, n := range column {
			half := 1
			if n.story != nil {
				half = nodeHeight / 2
			}
			n.y = max(n.y, free+half)
			free, height = n.y+half+rowGap, max(height, n.y+half)
		}
	}
	return height
}

func (p *page) draw(l *layout) {
	width, height := len(l.columns)*(nodeWidth+columnGap)-columnGap, l.stack()
	p.add(`<div class="card graph"><div style="width:%dpx;height:%dpx"><svg width="%d" height="%d" aria-hidden="true">`, width, height, width, height)
	nodes := slices.Concat(l.columns...)
	for _, n := range nodes {
		for _, before := range n.from {
			x, bend := n.x()-columnGap, n.x()-columnGap/2
			p.add(`<path d="M%d %dC%d %d %d %d %d %d`, x, before.y, bend, before.y, bend-4, n.y, n.x()-6, n.y)
			if n.story == nil {
				p.add(`h%d"/>`, nodeWidth+6)
			} else {
				p.add(`h5m-5-4l5 4l-5 4"/>`)
			}
		}
	}
	p.add("</svg>\n")
	for _, n := range nodes {
		if s := n.story; s != nil {
			p.add(`<a href="#s%d" data-state="%s" style="left:%dpx;top:%dpx;width:%dpx;height:%dpx" title="%s"><b>%s</b><em>%s</em><span>%s</span></a>`,
				p.anchors[s], s.Status, n.x(), n.y-nodeHeight/2, nodeWidth, nodeHeight, s.Title, s.ID, s.Status, s.Title)
		}
	}
	p.add("</div></div>")
}
