// Package gp is Gaussian-process regression on plain vectors. It is pure Go, with generated
// AVX2 and AVX-512 loops on amd64 and NEON loops on arm64.
//
// # Use
//
// [Fit] takes rows in any units, as a gonum matrix or a [matrix.Dense], to a posterior:
//
//	r, err := gp.Fit(ctx, x, y, gp.Options{})
//	p := r.Predict(row)
//	draws, err := r.Joint(rows).Sample(100, rand.NewPCG(1, 2))
//
// [Options] choose a method, and a [kernel.Kernel] to say which rows are alike. Every method gives a [Posterior], which
// is safe for concurrent use. A [Prediction] keeps the variance of the function, Latent, apart from that of a new
// observation, Noisy.
//
// # Step by step
//
// The steps of Fit can be taken one at a time, as suits a stream that is refitted from its last values. A [Model]
// holds the kernel, the noise and any inducing points. A search moves those, and a posterior predicts from them:
//
//	m, err := gp.NewModel(kernel.Matern32(kernel.All(x.Cols)...), x, y)
//	err = m.ChooseInducing(x, 128)
//	result, err := m.FitSparse(ctx, x, y, gp.FitOptions{})
//	posterior, err := gp.NewSparse(m, x, y)
//	p := posterior.Predict(row)
//
// Here the mean is zero, so centre the target. Starting values, priors and the search follow the scale of the data,
// so inputs need no standardising unless they are to be ranked by relevance.
//
// # Methods
//
// Throughout, there are n rows, d inputs and m inducing points Z. Kuu is K(Z,Z) and Kfu is K(X,Z).
//
//	method     fit                 a step of it   posterior     a prediction
//	exact      Model.FitExact      O(n³)          NewExact      O(n²)
//	LOVE       Model.FitExact      O(n³)          Exact.LOVE    O(nk), for a cache of rank k
//	sparse     Model.FitSparse     O(nm²)         NewSparse     O(m²)
//	minibatch  Model.FitMinibatch  O(bm² + m³)    Variational   O(m²), for batches of b rows
//	SKI        Model.FitSKI        O(g log g)     NewSKI        O(k), on a grid of g nodes
//	EnKF       none                O(m³)          NewEnKF       O(m²), both for each member
//	LSTM + GP  FitLSTM             O(d)           NewHybrid     O(m²)
//
// The exact GP suits up to a few thousand rows. The sparse one is the variational GP of Titsias (2009) and
// Hensman et al. (2013) with q(u) at its optimum, which Gaussian noise gives in closed form. It nears
// the exact GP as Z covers the data, and what Z misses shows as variance. [Regressors] leaves that part out.
//
// Past about 100,000 rows, train the sparse GP on minibatches. For a long series or a field of up to three
// inputs, whose detail a few hundred inducing points cannot hold, use [SKI]. [LOVE] makes many predictions from an
// exact GP cheap. [EnKF] follows a function that changes, without ever refitting, and [Hybrid] forecasts
// a series whose past matters. [kernel.Deep] serves the exact and sparse methods where a function has steps or ridges.
//
// # Fitting
//
// A fit maximises the marginal likelihood, or the method's bound on it, times the priors, by L-BFGS with
// analytic gradients. It starts from what the model holds: [NewModel] gives a cold start, and fitting again
// a warm one, which usually stops after a few evaluations. [FitOptions] cap the evaluations, add restarts and
// report progress. A fit heeds its context between evaluations. A cold search can stop far from a good fit, which is why
// [Fit] begins with an exact fit to a sample.
//
// The default priors are weak: log-normal on length scales and on the noise, half-normal on variances.
// To say more, call Set or set Prior or Fixed on the kernel's Params before NewModel, or on [Model.Params] after it.
// With few inputs [Model.Explore] finds a better start. After a fit, [kernel.Relevance] ranks the inputs.
//
// # Streams
//
// Fitting and conditioning are separate, so hyperparameters found on recent rows can serve a posterior over
// many more. A posterior keeps a copy of its rows as a queue: Add and DropOldest slide it exactly, and
// allocate nothing once its length is steady. Models and posteriors save with MarshalBinary, and come back
// through [RestoreModel], [RestoreExact], [RestoreSparse], [RestoreEnKF] and [RestoreLSTM]. Other posteriors are
// made again from their model and rows.
//
// # Numerics
//
// All arithmetic is in float64. Kuu gets a jitter of 1e-6 of its mean diagonal, and the exact GP gets none;
// if a factorisation fails, the jitter rises tenfold at a time to 1e-2, after which the error is [ErrSingular].
// A fit keeps the noise above about 1e-6 of the target's mean square. Data that are not finite or do not
// fit together are errors; only a prediction at the wrong number of inputs panics.
//
// Fits use every core, and their results do not depend on how many there are. They do depend, in the last
// digits of each evaluation, on the instructions that [Arithmetic] names. GODEBUG=cpu.avx512f=off chooses
// AVX2, and the build tag noasm chooses the portable loops that other architectures use.
//
// Predictions may run at once. A search, Add and DropOldest need their model or posterior to themselves.
package gp
