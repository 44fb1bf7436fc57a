// Package flags holds the rules about a command's options.
package flags
