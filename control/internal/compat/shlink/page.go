package shlink

import "math"

// everything is the size of a page that holds the whole list.
const everything = math.MaxInt32

// page is the part of a list that a request asks for.
type page struct{ number, size int64 }

// page reads page and itemsPerPage, where -1 stands for everything.
func (f *fields) page(defaultSize int64) page {
	p := page{number: max(f.number("page", 0, math.MaxInt32).Value, 1), size: defaultSize}
	if size := f.number("itemsPerPage", -1, math.MaxInt64); size.Value > 0 {
		p.size = min(size.Value, everything)
	} else if size.Set {
		p.size = everything
	}
	return p
}

func (p page) offset() int { return int(min((p.number-1)*p.size, math.MaxInt32)) }

type paged[T any] struct {
	Data       []T        `json:"data"`
	Pagination pagination `json:"pagination"`
}

type pagination struct {
	CurrentPage        int64 `json:"currentPage"`
	PagesCount         int64 `json:"pagesCount"`
	ItemsPerPage       int64 `json:"itemsPerPage"`
	ItemsInCurrentPage int   `json:"itemsInCurrentPage"`
	TotalItems         int64 `json:"totalItems"`
}

// pageOf converts the items of one page. Even an empty list has a page.
func pageOf[T, B any](p page, items []T, total int64, convert func(T) B) paged[B] {
	if p.size == everything {
		p.size = max(total, 1)
	}
	data := make([]B, len(items))
	for i, item := range items {
		data[i] = convert(item)
	}
	return paged[B]{data, pagination{p.number, max((total+p.size-1)/p.size, 1), p.size, len(items), total}}
}
