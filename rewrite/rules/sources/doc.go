// Package sources holds the rules about how sources are compiled.
package sources
