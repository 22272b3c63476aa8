// Package gp fits Gaussian processes to plain vectors.
package gp
