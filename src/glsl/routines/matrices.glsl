// For N by N matrices. Loops keep the code small, and none indexes by its bare counter, which makes Mesa unroll it.

double cofactor(T m, int column, int row) {
    MINOR minor = MINOR(0);
    for (int x = 0; x < N - 1; x++) {
        for (int y = 0; y < N - 1; y++) {
            minor[x][y] = m[x + int(x >= column)][y + int(y >= row)];
        }
    }
    double value = determinant(minor);
    return (column + row & 1) == 0 ? value : -value;
}

double determinant(T m) {
    double sum = -0.0LF;
    for (int row = 0; row < N; row++) {
        sum += m[0][row & 3] * cofactor(m, 0, row);
    }
    return sum;
}

T inverse(T m) {
    T result = T(0);
    double divisor = determinant(m);
    for (int entry = 0; entry < N * N; entry++) {
        result[entry / N][entry % N] = cofactor(m, entry % N, entry / N) / divisor;
    }
    return result;
}
