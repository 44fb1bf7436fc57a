// Package loading holds the rules about files that link, and then do not load or run.
package loading
