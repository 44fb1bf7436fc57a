// Package device holds the rules about device code and device links.
package device
