// Command floor is the least that a fasthttp server can do: it answers every request with one redirect,
// with the headers that the edge sends. Usage: floor HOST:PORT LOCATION
package main

import (
	"log"
	"os"

	"github.com/valyala/fasthttp"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: floor HOST:PORT LOCATION")
	}
	location := []byte(os.Args[2])
	server := fasthttp.Server{
		NoDefaultServerHeader: true,
		NoDefaultContentType:  true,
		Handler: func(ctx *fasthttp.RequestCtx) {
			ctx.SetStatusCode(fasthttp.StatusFound)
			ctx.Response.Header.SetCanonical([]byte(fasthttp.HeaderLocation), location)
			ctx.Response.Header.SetCanonical([]byte(fasthttp.HeaderCacheControl), []byte("private, no-store"))
		},
	}
	log.Fatal(server.ListenAndServe(os.Args[1]))
}
