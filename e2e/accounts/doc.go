// Package accounts tests the API's manual, its reference page, domains and the admin commands on the built programs.
package accounts
