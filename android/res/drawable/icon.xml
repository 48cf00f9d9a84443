<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp"
    android:height="48dp"
    android:viewportWidth="48"
    android:viewportHeight="48">
    <path android:fillColor="#37474f" android:pathData="M0,0 H48 V48 H0 Z" />
    <path android:fillColor="#4dd0e1" android:pathData="M24,11 L37,35 H11 Z" />
</vector>
