// Package accounts tests the API's manual, its reference page and the admin commands on the built programs.
package accounts
