// Package kernel holds covariance functions.
package kernel
