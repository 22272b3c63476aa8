package simd

import (
	"math"

	"gptui/gp/matrix"
)

// The functions of this file define what the assembly computes, and run where there is none.

func productGo(c, a, b matrix.Dense, aRow, aCol int, alpha, beta float64) {
	put := func(dst *float64, sum float64) {
		if beta == 0 {
			*dst = alpha * sum
		} else {
			*dst = alpha*sum + beta**dst
		}
	}
	// Tiles of 2×4 keep their sums in registers on every architecture. An odd last row is computed twice.
	for i := 0; i < c.Rows; i += 2 {
		below := min(i+1, c.Rows-1)
		j := 0
		for ; j+4 <= c.Cols; j += 4 {
			upper, lower := tile(a.Data, b.Data, i*aRow, below*aRow, aCol, j, b.Stride, b.Rows)
			for q := range upper {
				put(&c.Data[i*c.Stride+j+q], upper[q])
				if below > i {
					put(&c.Data[below*c.Stride+j+q], lower[q])
				}
			}
		}
		for ; j < c.Cols; j++ {
			for r := i; r <= below; r++ {
				var sum float64
				for k := range b.Rows {
					sum += a.Data[r*aRow+k*aCol] * b.Data[k*b.Stride+j]
				}
				put(&c.Data[r*c.Stride+j], sum)
			}
		}
	}
}

// tile multiplies the rows of a that start at a0 and a1 by the four columns of b that start at b0.
func tile(a, b []float64, a0, a1, aStep, b0, bStep, depth int) (upper, lower [4]float64) {
	var u0, u1, u2, u3, l0, l1, l2, l3 float64
	for range depth {
		p, q, row := a[a0], a[a1], b[b0:b0+4:b0+4]
		u0, l0 = u0+p*row[0], l0+q*row[0]
		u1, l1 = u1+p*row[1], l1+q*row[1]
		u2, l2 = u2+p*row[2], l2+q*row[2]
		u3, l3 = u3+p*row[3], l3+q*row[3]
		a0, a1, b0 = a0+aStep, a1+aStep, b0+bStep
	}
	return [4]float64{u0, u1, u2, u3}, [4]float64{l0, l1, l2, l3}
}

func distancesGo(c, a, b matrix.Dense) {
	for i := range c.Rows {
		out := c.Row(i)
		clear(out)
		for k, x := range a.Row(i) {
			for j, z := range b.Row(k)[:len(out)] {
				out[j] += (x - z) * (x - z)
			}
		}
	}
}

func radialGo(shape Shape, k, slope matrix.Dense, variance float64) {
	for i := range k.Rows {
		values, slopes := k.Row(i), slope.Row(i)
		for j, r2 := range values {
			values[j], slopes[j] = radialAt(shape, r2, variance)
		}
	}
}

func radialAt(shape Shape, r2, variance float64) (k, slope float64) {
	switch shape {
	case RBF:
		e := variance * math.Exp(-min(r2/2, horizon))
		return e, -e / 2
	case Matern12:
		r := min(math.Sqrt(r2), horizon)
		e := variance * math.Exp(-r)
		return e, -e * r / (2 * max(r*r, cusp))
	case Matern32:
		t := min(math.Sqrt(3*r2), horizon)
		e := variance * math.Exp(-t)
		return (1 + t) * e, -1.5 * e
	default:
		t := min(math.Sqrt(5*r2), horizon)
		e := variance * math.Exp(-t)
		return (1 + t + t*t/3) * e, -5.0 / 6 * (1 + t) * e
	}
}

func rationalGo(k, slope, byAlpha matrix.Dense, variance, alpha float64) {
	for i := range k.Rows {
		values, slopes, alphas := k.Row(i), slope.Row(i), byAlpha.Row(i)
		for j, r2 := range values {
			base := 1 + r2/(2*alpha)
			t := min(alpha*math.Log(base), horizon)
			e := variance * math.Exp(-t)
			values[j], slopes[j], alphas[j] = e, -e/(2*base), e*(r2/(2*base)-t)
		}
	}
}

func expGo(dst, x matrix.Dense) {
	for i := range x.Rows {
		out := dst.Row(i)
		for j, v := range x.Row(i) {
			out[j] = math.Exp(max(-horizon, min(v, horizon)))
		}
	}
}

func weighGo(slope, dk, k matrix.Dense, rowSums []float64) (total float64) {
	for i := range slope.Rows {
		w, values := slope.Row(i), k.Row(i)
		var sum float64
		for j, d := range dk.Row(i) {
			w[j] *= d
			sum += w[j]
			total += d * values[j]
		}
		rowSums[i] = sum
	}
	return total
}

func matVecGo(dst []float64, a matrix.Dense, x []float64) {
	for i := range a.Rows {
		dst[i] = dotGo(a.Row(i), x)
	}
}

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for len(x) >= 4 && len(y) >= 4 {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func combineGo(dst matrix.Dense, alpha float64, a matrix.Dense, beta float64, b matrix.Dense) {
	for i := range dst.Rows {
		out, x, y := dst.Row(i), a.Row(i), b.Row(i)
		for j := range out {
			out[j] = alpha*x[j] + beta*y[j]
		}
	}
}

func hadamardGo(dst, a, b matrix.Dense) {
	for i := range dst.Rows {
		out, x, y := dst.Row(i), a.Row(i), b.Row(i)
		for j := range out {
			out[j] = x[j] * y[j]
		}
	}
}

func rotateGo(x, y []float64, c, s float64) {
	for i, v := range x {
		x[i], y[i] = c*v+s*y[i], c*y[i]-s*v
	}
}
