// Moving, translucent cards with text and gradients: what a Qt Quick interface draws.
import QtQuick 2.15
import QtQuick.Window 2.15

Window {
    width: 1280
    height: 720
    visible: true
    color: "#20242a"

    Grid {
        anchors.centerIn: parent
        columns: 10
        spacing: 8

        Repeater {
            model: 70

            Rectangle {
                width: 116
                height: 92
                radius: 12
                antialiasing: true
                opacity: 0.85
                border.color: "white"
                gradient: Gradient {
                    GradientStop { position: 0; color: Qt.hsla(index / 70, 0.6, 0.6, 1) }
                    GradientStop { position: 1; color: Qt.hsla(index / 70, 0.6, 0.3, 1) }
                }

                Text {
                    anchors.centerIn: parent
                    text: "Card " + index + "\nof seventy"
                    font.pixelSize: 18
                    color: "white"
                }

                NumberAnimation on rotation { from: 0; to: 360; duration: 4000 + 100 * index; loops: Animation.Infinite }
            }
        }
    }
}
