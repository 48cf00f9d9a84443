<?xml version="1.0" encoding="utf-8"?>
<!-- On Android 10 and older, FoldCraftLauncher hands LWJGL the library only if its path holds the word "plugin". -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="glslate.renderer.plugin">

    <!-- A launcher opens the library by its path, so it must be extracted. -->
    <application
        android:allowBackup="false"
        android:extractNativeLibs="true"
        android:hasCode="false"
        android:icon="@drawable/icon"
        android:label="@string/app_name">

        <!-- Launchers find plugins by this action. The class is Android's own, and nothing starts it. -->
        <activity android:name="android.app.Activity" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
            </intent-filter>
        </activity>

        <!-- The first format, which has no settings. -->
        <meta-data android:name="fclPlugin" android:value="true" />
        <meta-data android:name="des" android:value="glslate" />
        <meta-data android:name="renderer" android:value="glslate:libglslate_gl.so:/libglslate_gl.so" />
        <meta-data android:name="pojavEnv" android:value="@string/environment" />
        <meta-data android:name="boatEnv" android:value="@string/environment" />

        <!-- The second format: renderer.json, and the titles that it names. -->
        <meta-data android:name="fclPlugin_V2" android:resource="@string/renderer" />
        <meta-data android:name="title_strict" android:resource="@string/title_strict" />
        <meta-data android:name="title_cache" android:resource="@string/title_cache" />
        <meta-data android:name="title_backend" android:resource="@string/title_backend" />
        <meta-data android:name="title_log" android:resource="@string/title_log" />
        <meta-data android:name="title_dump" android:resource="@string/title_dump" />
        <meta-data android:name="title_gl_version" android:resource="@string/title_gl_version" />
        <meta-data android:name="title_quirks" android:resource="@string/title_quirks" />
    </application>
</manifest>
