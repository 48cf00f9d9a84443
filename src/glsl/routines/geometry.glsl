double length(T x) {
    return sqrt(dot(x, x));
}

double distance(T a, T b) {
    return length(a - b);
}

T normalize(T x) {
    return x / length(x);
}

T faceforward(T normal, T incident, T reference) {
    return dot(reference, incident) < 0.0LF ? normal : -normal;
}

T reflect(T incident, T normal) {
    return incident - 2.0LF * dot(normal, incident) * normal;
}

T refract(T incident, T normal, double eta) {
    double cosine = dot(normal, incident);
    double k = 1.0LF - eta * eta * (1.0LF - cosine * cosine);
    return k < 0.0LF ? T(0) : eta * incident - (eta * cosine + sqrt(k)) * normal;
}
