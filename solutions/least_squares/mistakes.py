"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import numpy as np
import reference

from autograder.authoring import mistake

# The handout's worked example, as a notebook would leave it lying around.
GLOBAL_X, GLOBAL_Y = np.array([0.0, 1.0, 2.0, 3.0]), np.array([1.0, 1.0, 2.0, 6.0])


@mistake("mse")
def sum_of_squares(y, y_pred):
    """This is the sum of the squared errors. The question asks for their mean."""
    return reference.mse(y, y_pred) * len(y)


@mistake("mse")
def root_mean_square(y, y_pred):
    """This is the root of the mean squared error. Leave it squared."""
    return np.sqrt(reference.mse(y, y_pred))


@mistake("mse")
def half_the_mean(y, y_pred):
    """This is half the mean squared error. Some books put ½ in front; we don't."""
    return reference.mse(y, y_pred) / 2


@mistake("mse")
def absolute_error(y, y_pred):
    """This is the mean absolute error. Each error must be squared."""
    return np.mean(abs(y - y_pred))


@mistake("mse")
def square_of_the_mean(y, y_pred):
    """You square the mean error, in which errors cancel. Square each one first."""
    return np.mean(y - y_pred) ** 2


@mistake("mse")
def floor_division(y, y_pred):
    """Your mean is rounded down to a whole number."""
    return np.sum((y - y_pred) ** 2) // len(y)


@mistake("gradient")
def no_factor_two(x, y, w1, w0):
    """Your gradient is half what it should be. What is the derivative of a square?"""
    return np.divide(reference.gradient(x, y, w1, w0), 2)


@mistake("gradient")
def gradient_of_the_sum(x, y, w1, w0):
    """This is the gradient of the sum of squared errors. E is their mean."""
    return np.multiply(reference.gradient(x, y, w1, w0), len(x))


@mistake("gradient")
def downhill(x, y, w1, w0):
    """Your gradient has the wrong sign. It must point uphill."""
    return np.negative(reference.gradient(x, y, w1, w0))


@mistake("gradient")
def derivatives_swapped(x, y, w1, w0):
    """Your derivatives are swapped. The one for the slope w1 comes first."""
    return reference.gradient(x, y, w1, w0)[::-1]


@mistake("gradient")
def no_inner_derivative(x, y, w1, w0):
    """Your two derivatives are equal. A change in w1 moves each prediction in proportion to x."""
    return reference.gradient(x, y, w1, w0)[1:] * 2


@mistake("fit_line")
def intercept_first(x, y):
    """You return the intercept first. The order is (w1, w0)."""
    return reference.fit_line(x, y)[::-1]


@mistake("fit_line")
def through_the_origin(x, y):
    """Your line passes through the origin. Where is the intercept?"""
    return x @ y / (x @ x), 0.0


@mistake("fit_line")
def slope_not_centred(x, y):
    """Your slope is that of a line through the origin. Measure x and y from their means."""
    w1 = x @ y / (x @ x)
    return w1, y.mean() - w1 * x.mean()


@mistake("fit_line")
def mixed_denominators(x, y):
    """Your slope is too steep by n / (n - 1), as when np.cov is divided by np.var."""
    w1 = np.cov(x, y)[0, 1] / np.var(x)
    return w1, y.mean() - w1 * x.mean()


@mistake("fit_line")
def integer_arithmetic(x, y):
    """When x holds integers, your answer loses its fractions. What type is your array?"""
    return np.array(reference.fit_line(x, y)).astype(x.dtype)


@mistake("fit_line")
def global_data(x, y):
    """You fit the worked example, whatever the data. Is a global standing in for an argument?"""
    return reference.fit_line(GLOBAL_X, GLOBAL_Y)


@mistake("polynomial_features")
def ascending_powers(x, degree):
    """Your columns run from the lowest power up. The highest comes first, and the ones last."""
    return reference.polynomial_features(x, degree)[:, ::-1]


@mistake("polynomial_features")
def no_ones(x, degree):
    """The column of ones is missing. Without it the polynomial has no constant term."""
    return reference.polynomial_features(x, degree)[:, :-1]


@mistake("polynomial_features")
def one_power_short(x, degree):
    """The highest power is missing. A polynomial of degree P has P + 1 terms."""
    return reference.polynomial_features(x, degree)[:, 1:]


@mistake("polynomial_features")
def powers_in_rows(x, degree):
    """Your matrix is transposed. It needs one row for each x."""
    return reference.polynomial_features(x, degree).T


@mistake("fit_polynomial", tolerance=1e-4)
def ascending_coefficients(x, y, degree):
    """Your coefficients run from the lowest power up. The highest comes first."""
    return reference.fit_polynomial(x, y, degree)[::-1]


@mistake("fit_polynomial", tolerance=1e-4)
def no_intercept(x, y, degree):
    """Your polynomial has no constant term, so it must pass through the origin."""
    return np.linalg.lstsq(reference.polynomial_features(x, degree)[:, :-1], y, rcond=None)[0]


@mistake("fit_polynomial", tolerance=1e-4)
def integer_coefficients(x, y, degree):
    """When x holds integers, your answer loses its fractions. What type is your array?"""
    return reference.fit_polynomial(x, y, degree).astype(x.dtype)


@mistake("predict_polynomial")
def reads_w_backwards(x, w):
    """You take w[0] for the constant term. It belongs to the highest power."""
    return reference.predict_polynomial(x, w[::-1])


@mistake("predict_polynomial")
def no_constant_term(x, w):
    """Your predictions leave out the constant term."""
    return reference.predict_polynomial(x, w) - w[-1]


@mistake("predict_polynomial")
def powers_one_too_high(x, w):
    """Every power is one too high. The degree is one less than the number of coefficients."""
    return reference.predict_polynomial(x, w) * x


@mistake("predict_polynomial")
def integer_predictions(x, w):
    """When x holds integers, your answer loses its fractions. What type is your array?"""
    return reference.predict_polynomial(x, w).astype(x.dtype)


@mistake("errors_by_degree")
def refit_on_validation(x_train, y_train, x_val, y_val, degrees):
    """You fit again on the validation set. It must judge the fit made on the training set."""
    train, _ = reference.errors_by_degree(x_train, y_train, x_val, y_val, degrees)
    val, _ = reference.errors_by_degree(x_val, y_val, x_val, y_val, degrees)
    return train, val


@mistake("errors_by_degree")
def fit_on_both(x_train, y_train, x_val, y_val, degrees):
    """You fit on both sets together. The validation rows must stay out of training."""
    x, y = np.r_[x_train, x_val], np.r_[y_train, y_val]
    sets = [(x_train, y_train), (x_val, y_val)]
    return [reference.errors_by_degree(x, y, *each, degrees)[1] for each in sets]


@mistake("errors_by_degree")
def errors_swapped(x_train, y_train, x_val, y_val, degrees):
    """You return the validation errors first. The training errors come first."""
    return reference.errors_by_degree(x_train, y_train, x_val, y_val, degrees)[::-1]


@mistake("errors_by_degree")
def degrees_sorted(x_train, y_train, x_val, y_val, degrees):
    """You sort the degrees. Keep the order in which they are given."""
    return reference.errors_by_degree(x_train, y_train, x_val, y_val, sorted(degrees))


@mistake("errors_by_degree")
def positions_for_degrees(x_train, y_train, x_val, y_val, degrees):
    """You fit the degrees 0, 1, 2 and so on. Use those that are in the list."""
    return reference.errors_by_degree(x_train, y_train, x_val, y_val, range(len(degrees)))


@mistake("errors_by_degree")
def sums_of_squares(x_train, y_train, x_val, y_val, degrees):
    """These are sums of squared errors. Only means can be compared between sets of two sizes."""
    train, val = reference.errors_by_degree(x_train, y_train, x_val, y_val, degrees)
    return np.multiply(train, len(x_train)), np.multiply(val, len(x_val))


def draw(ax, x, y, w, grid):
    ax.scatter(x, y)
    ax.plot(grid, reference.predict_polynomial(grid, w))
    ax.set(xlabel="x", ylabel="y")


@mistake("plot_fit")
def zigzag(ax, x, y, w):
    """Your curve doubles back. Matplotlib joins points in the order that it gets them."""
    draw(ax, x, y, w, grid=x)


@mistake("plot_fit")
def first_to_last(ax, x, y, w):
    """Your curve must reach from the smallest x to the largest, wherever those are."""
    draw(ax, x, y, w, grid=np.linspace(x[0], x[-1]))


@mistake("plot_fit")
def ends_only(ax, x, y, w):
    """Your curve needs more points to show its shape."""
    draw(ax, x, y, w, grid=np.array([x.min(), x.max()]))


@mistake("plot_fit")
def curve_backwards(ax, x, y, w):
    """Your curve takes the coefficients backwards. The highest power is first."""
    reference.plot_fit(ax, x, y, w[::-1])
