// Package https tests TLS on the built programs, with Pebble as the certificate authority. Every name resolves to loopback.
package https
