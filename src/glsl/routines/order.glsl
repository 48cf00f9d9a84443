T min(T a, T b) {
    return b < a ? b : a;
}

T max(T a, T b) {
    return a < b ? b : a;
}

T clamp(T x, T least, T greatest) {
    return min(max(x, least), greatest);
}
