// Package libraries holds the rules about finding and ordering libraries.
package libraries
