package databricks

import (
	"context"
	"fmt"
	"maps"
	"net/url"

	"terraform-provider-readiness/internal/observe"
)

// Paged is the part of a list's reply that says whether there is more.
type Paged struct {
	NextPageToken string `json:"next_page_token"`
}

func (p Paged) next() string { return p.NextPageToken }

// MaxPages bounds the requests and the memory of one list.
const MaxPages = 200

// EachPage reads a list to its end: a page can be empty and still have a token.
// Unless the response is OK, the list is incomplete.
func EachPage[P interface{ next() string }](ctx context.Context, s *Session, first Call, visit func(P)) Response {
	return FirstPages(ctx, s, first, MaxPages, visit)
}

// FirstPages is EachPage with a limit of the caller's.
func FirstPages[P interface{ next() string }](ctx context.Context, s *Session, first Call, limit int, visit func(P)) Response {
	query := url.Values{}
	maps.Copy(query, first.query)
	first.query = query
	for seen := map[string]bool{}; ; {
		var page P
		got := s.Do(ctx, first, &page)
		if !got.OK() {
			return got
		}
		visit(page)
		if page.next() == "" {
			return got
		}
		if seen[page.next()] {
			return got.Doubtful("the list's pages go round in a circle", observe.DefaultGrace, "")
		}
		if seen[page.next()] = true; len(seen) == limit {
			return got.Doubtful(fmt.Sprintf("the list has more than %d pages", limit), observe.DefaultGrace, "")
		}
		first.query.Set("page_token", page.next())
	}
}
