package simd

import (
	"math"

	"gptui/gp/matrix"
)

// The functions of this file define what the assembly computes, and run where there is none.

func productGo(c, a, b matrix.Dense, aRow, aCol int, alpha, beta float64) {
	const minTiled = 4 // in fewer rows or less depth, copying a panel does not pay
	tiled := 0
	if c.Rows >= minTiled && b.Rows >= minTiled {
		tiled = c.Cols &^ 3
		productByTiles(c.View(0, 0, c.Rows, tiled), a.Data, b, aRow, aCol, alpha, beta)
	}
	for i := 0; i < c.Rows && tiled < c.Cols; i++ {
		out := c.Row(i)[tiled:]
		rescale(out, beta)
		for k := range b.Rows {
			factor := alpha * a.Data[i*aRow+k*aCol]
			for j, v := range b.Data[k*b.Stride+tiled:][:len(out)] {
				out[j] += factor * v
			}
		}
	}
}

// rescale multiplies v by beta, where zero times anything is zero.
func rescale(v []float64, beta float64) {
	switch beta {
	case 0:
		clear(v)
	case 1:
	default:
		for j := range v {
			v[j] *= beta
		}
	}
}

// productByTiles copies four columns of b at a time into a panel, and passes two rows of a at a time over that.
// An odd last row is computed twice and added once.
func productByTiles(c matrix.Dense, a []float64, b matrix.Dense, aRow, aCol int, alpha, beta float64) {
	var store [128][4]float64
	for i := range c.Rows {
		rescale(c.Row(i), beta)
	}
	for from := 0; from < b.Rows; from += len(store) {
		panel := store[:min(len(store), b.Rows-from)]
		for j := 0; j < c.Cols; j += 4 {
			for k := range panel {
				panel[k] = [4]float64(b.Data[(from+k)*b.Stride+j:])
			}
			for i := 0; i < c.Rows; i += 2 {
				upper := (*[4]float64)(c.Data[i*c.Stride+j:])
				lower, below := new([4]float64), i
				if i+1 < c.Rows {
					lower, below = (*[4]float64)(c.Data[(i+1)*c.Stride+j:]), i+1
				}
				addTile(upper, lower, alpha, a[i*aRow+from*aCol:], a[below*aRow+from*aCol:], aCol, panel)
			}
		}
	}
}

// addTile keeps its eight sums in registers on every architecture.
func addTile(upper, lower *[4]float64, alpha float64, a0, a1 []float64, step int, panel [][4]float64) {
	var u0, u1, u2, u3, l0, l1, l2, l3 float64
	at := 0
	for k := range panel {
		row, p := &panel[k], a0[at]
		u0, u1, u2, u3 = u0+p*row[0], u1+p*row[1], u2+p*row[2], u3+p*row[3]
		q := a1[at]
		l0, l1, l2, l3 = l0+q*row[0], l1+q*row[1], l2+q*row[2], l3+q*row[3]
		at += step
	}
	upper[0], upper[1], upper[2], upper[3] = upper[0]+alpha*u0, upper[1]+alpha*u1, upper[2]+alpha*u2, upper[3]+alpha*u3
	lower[0], lower[1], lower[2], lower[3] = lower[0]+alpha*l0, lower[1]+alpha*l1, lower[2]+alpha*l2, lower[3]+alpha*l3
}

// distancesGo keeps four sums at a time in registers.
func distancesGo(c, a, b matrix.Dense) {
	for i := range c.Rows {
		out, row, j := c.Row(i), a.Row(i), 0
		for ; j+4 <= len(out); j += 4 {
			var s0, s1, s2, s3 float64
			for k, x := range row {
				z := b.Data[k*b.Stride+j:][:4]
				d0, d1, d2, d3 := x-z[0], x-z[1], x-z[2], x-z[3]
				s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
			}
			out[j], out[j+1], out[j+2], out[j+3] = s0, s1, s2, s3
		}
		for ; j < len(out); j++ {
			out[j] = 0
			for k, x := range row {
				d := x - b.At(k, j)
				out[j] += d * d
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
