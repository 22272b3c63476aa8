"""Write reference.json: what GPyTorch and scikit-learn compute at fixed hyperparameters.

    python reference.py > reference.json

Each case names a kernel as kernel.Parse reads it, and lists its hyperparameters in the order of Params.
"""

import json
import math

import gpytorch
import numpy as np
import sklearn
import torch
from gpytorch import kernels, variational
from sklearn import gaussian_process

torch.set_default_dtype(torch.float64)
NOISE = 0.09
JITTER = 1e-6  # on the diagonal of K(Z,Z), as a share of its mean

random = np.random.default_rng(7)
X, Z, PROBES = (torch.tensor(random.normal(size=(rows, 3)).round(3)) for rows in (40, 9, 4))
Y = (torch.sin(2 * X[:, 0]) + 0.5 * X[:, 1] + torch.tensor(random.normal(size=40)) * 0.3).round(decimals=3)


def scaled(variance, base):
    kernel = kernels.ScaleKernel(base)
    kernel.outputscale = variance
    return kernel


def ard(kind, variance, lengths, dims=(0, 1, 2), **more):
    base = kind(ard_num_dims=len(dims), active_dims=dims, **more)
    base.lengthscale = torch.tensor(lengths)
    return scaled(variance, base)


def rational(variance, lengths, alpha):
    kernel = ard(kernels.RQKernel, variance, lengths)
    kernel.base_kernel.alpha = alpha
    return kernel


def linear(variance, lengths):
    base = kernels.LinearKernel(ard_num_dims=3)
    base.variance = torch.tensor(lengths) ** -2
    return scaled(variance, base)


def periodic(variance, lengths, periods, dims):
    kernel = ard(kernels.PeriodicKernel, variance, [length**2 for length in lengths], dims)
    kernel.base_kernel.period_length = torch.tensor(periods)
    return kernel


def spectral(variance, lengths, periods, dims):
    base = kernels.SpectralMixtureKernel(num_mixtures=1, ard_num_dims=len(dims), active_dims=dims)
    base.mixture_weights = torch.ones(1)
    base.mixture_means = 1 / torch.tensor([[periods]])
    base.mixture_scales = 1 / (2 * math.pi * torch.tensor([[lengths]]))
    return scaled(variance, base)


class Exact(gpytorch.models.ExactGP):
    def __init__(self, kernel, noise):
        super().__init__(X, Y, noise)
        self.kernel = kernel

    def forward(self, x):
        return gpytorch.distributions.MultivariateNormal(x.new_zeros(len(x)), self.kernel(x))


class Sparse(gpytorch.models.ApproximateGP):
    def __init__(self, kernel, jitter):
        q = variational.NaturalVariationalDistribution(len(Z), mean_init_std=0)
        super().__init__(variational.VariationalStrategy(self, Z, q, jitter_val=jitter))
        self.kernel = kernel

    forward = Exact.forward


def posterior(likelihood, mean, latent):
    return {"likelihood": float(likelihood), "mean": mean.tolist(), "latent": latent.tolist()}


def exact(kernel, noise):
    model = Exact(kernel, noise)
    with torch.no_grad():
        likelihood = len(Y) * gpytorch.mlls.ExactMarginalLogLikelihood(noise, model)(model(X), Y)
        f = model.eval()(PROBES)
        return posterior(likelihood, f.mean, f.variance)


def sparse(kernel, noise, step=1):
    """The SVGP after one natural-gradient step from the prior. A full step lands on the optimal q(u)."""
    jitter = JITTER * kernel(Z, diag=True).mean().item()
    model = Sparse(kernel, jitter).train()
    elbo = gpytorch.mlls.VariationalELBO(noise, model, len(Y))
    (-elbo(model(X), Y)).backward()
    gpytorch.optim.NGD(model.variational_parameters(), num_data=len(Y), lr=step).step()
    with torch.no_grad():
        # GPyTorch adds the jitter to k(x,x) as well. That is taken out again.
        likelihood = len(Y) * (elbo(model(X), Y) + jitter / (2 * NOISE))
        f = model.eval()(PROBES)
        return posterior(likelihood, f.mean, f.variance - jitter)


def case(expression, values, kernel):
    noise = gpytorch.likelihoods.GaussianLikelihood()
    noise.noise = NOISE
    return {
        "source": f"GPyTorch {gpytorch.__version__}", "kernel": expression, "values": values + [NOISE],
        "gram": kernel(PROBES, Z).to_dense().flatten().tolist(),
        "exact": exact(kernel, noise), "sparse": sparse(kernel, noise),
        "partStep": sparse(kernel, noise, 0.3)["likelihood"],
    }


def sklearn_case(expression, values, kernel):
    model = gaussian_process.GaussianProcessRegressor(kernel, alpha=NOISE, optimizer=None).fit(X.numpy(), Y.numpy())
    mean, deviation = model.predict(PROBES.numpy(), return_std=True)
    return {
        "source": f"scikit-learn {sklearn.__version__}", "kernel": expression, "values": values + [NOISE],
        "gram": kernel(PROBES.numpy(), Z.numpy()).flatten().tolist(),
        "exact": posterior(model.log_marginal_likelihood_value_, mean, deviation**2),
    }


L = [0.8, 1.7, 3.1]
sk = gaussian_process.kernels
cases = [
    case("rbf", [1.3, *L], ard(kernels.RBFKernel, 1.3, L)),
    case("matern12", [1.3, *L], ard(kernels.MaternKernel, 1.3, L, nu=0.5)),
    case("matern32", [1.3, *L], ard(kernels.MaternKernel, 1.3, L, nu=1.5)),
    case("matern52", [1.3, *L], ard(kernels.MaternKernel, 1.3, L, nu=2.5)),
    case("rq", [1.3, *L, 0.6], rational(1.3, L, 0.6)),
    case("linear", [1.3, *L], linear(1.3, L)),
    case("periodic(a, c)", [1.3, 0.9, 1.4, 2.5, 4.0], periodic(1.3, [0.9, 1.4], [2.5, 4.0], (0, 2))),
    case(
        "spectral(a, b)", [1.3, 2.0, 3.0, 3.1, 9.0, 0.4, 1.0, 5.0, 1.2, 2.0],
        spectral(1.3, [2.0, 3.0], [3.1, 9.0], (0, 1)) + spectral(0.4, [1.0, 5.0], [1.2, 2.0], (0, 1)),
    ),
    case(
        "matern32 + periodic(a) * rbf(a)", [0.5, *L, 0.7, 1.1, 3.0, 1.0, 6.0],
        ard(kernels.MaternKernel, 0.5, L, nu=1.5) + periodic(0.7, [1.1], [3.0], (0,)) * ard(kernels.RBFKernel, 1.0, [6.0], (0,)),
    ),
    sklearn_case("matern32 + constant", [1.3, *L, 0.2], 1.3 * sk.Matern(L, nu=1.5) + sk.ConstantKernel(0.2)),
    sklearn_case("rq * rbf", [1.3, 2.0, 2.0, 2.0, 0.6, 1.0, *L], 1.3 * sk.RationalQuadratic(2.0, 0.6) * sk.RBF(L)),
]
data = {"x": X, "y": Y, "z": Z, "probes": PROBES}
lines = [f'"{name}": {json.dumps(values.flatten().tolist())}' for name, values in data.items()]
print("{" + ",\n".join(lines) + ',\n"cases": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]}")
