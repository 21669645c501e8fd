package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A turn is one answer of the model: a tool call, a text or an error.
type turn struct {
	tool   string
	args   object
	text   string
	status int
	header http.Header
	body   object // of an error, if not the provider's usual one
	// from, if set, makes the turn out of the request.
	from func(request string) turn
}

// An object is a piece of a provider's JSON.
type object = map[string]any

// Every answer uses these tokens.
const (
	freshTokens  = 1000
	cachedTokens = 200
	outputTokens = 50
)

// A model plays its turns in order, and then repeats the last.
type model struct {
	*httptest.Server
	vendor vendor

	mu       sync.Mutex
	turns    []turn
	requests []string
}

func newModel(t *testing.T, v vendor, turns []turn) *model {
	t.Helper()
	m := &model{vendor: v, turns: turns}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The model is the proxy too, so what a CLI sends elsewhere ends here.
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, m.vendor.endpoint) {
		http.NotFound(w, r)
		return
	}
	request, _ := io.ReadAll(r.Body)
	next, n := m.take(string(request))
	if next.status == 0 {
		w.Header().Set("Content-Type", "text/event-stream")
		m.vendor.answer(w, next, n)
		return
	}
	maps.Copy(w.Header(), next.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(next.status)
	if next.body == nil {
		next.body = object{"code": next.status, "type": "error", "message": http.StatusText(next.status)}
	}
	_, _ = io.WriteString(w, encode(object{"error": next.body}))
}

func (m *model) take(request string) (next turn, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next = m.turns[min(len(m.requests), len(m.turns)-1)]
	m.requests = append(m.requests, request)
	if next.from != nil {
		next = next.from(request)
	}
	return next, len(m.requests)
}

// heard returns the last request, which holds the whole conversation.
func (m *model) heard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) == 0 {
		return ""
	}
	return m.requests[len(m.requests)-1]
}

func encode(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// send writes server-sent events, named after their type where they have one.
func send(w io.Writer, events ...object) {
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
